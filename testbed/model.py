"""Real language models, small enough for a laptop, served by Ollama."""

from dataclasses import dataclass
import os
from pathlib import Path
import re
import shutil
import subprocess
from typing import override

from huggingface_hub import snapshot_download

from .process import LOOPBACK, ROOT, ServerProcess, TestbedError
from .weights import convert

CACHE = ROOT / ".tools" / "model"


@dataclass(frozen=True)
class Recipe:
    """Where a model is published, and what its weights do not tell Ollama."""

    repository: str
    splitter: str
    turn: str
    """Opens a turn of the role {}."""
    end: str
    cue: str = ""
    """Follows the opening of an assistant's turn."""
    bits: str = "q4_K_M"

    def modelfile(self) -> str:
        """Return what Ollama imports it by."""
        cue = f'{{{{ if eq .Role "assistant" }}}}{self.cue}{{{{ end }}}}'
        turn = f"{self.turn.format('{{ .Role }}')}{cue}{{{{ .Content }}}}{self.end}\n"
        last = self.turn.format("assistant") + self.cue
        # The default penalty on repeats punishes JSON's quotes, and restating a fact.
        return (
            "FROM ./model.gguf\n"
            f'TEMPLATE """{{{{ range .Messages }}}}{turn}{{{{ end }}}}{last}"""\n'
            f"PARAMETER stop {self.end}\n"
            "PARAMETER repeat_penalty 1\n"
        )


_CHATML = ("<|im_start|>{}\n", "<|im_end|>")
_GRANITE = ("<|start_of_role|>{}<|end_of_role|>", "<|end_of_text|>")
MODELS = {
    "smollm3-3b": Recipe(
        "HuggingFaceTB/SmolLM3-3B", "llama-bpe", *_CHATML, "<think>\n\n</think>\n"
    ),
    "granite3.3-2b": Recipe("ibm-granite/granite-3.3-2b-instruct", "refact", *_GRANITE),
    "granite3.3-8b": Recipe("ibm-granite/granite-3.3-8b-instruct", "refact", *_GRANITE),
    "smollm2-1.7b": Recipe(
        "HuggingFaceTB/SmolLM2-1.7B-Instruct", "smollm", *_CHATML, bits="q8_0"
    ),
}
DEFAULT = next(iter(MODELS))


class LocalModel(ServerProcess):
    """Serves the model `name` over OpenAI's protocol at `url` + `/v1`."""

    def __init__(self, name: str = DEFAULT, folder: Path = CACHE) -> None:
        """Keep all data, Ollama's own included, in `folder`."""
        super().__init__(folder / "ollama.log")
        self.name = name
        self.recipe = MODELS[name]
        self._folder = folder

    @property
    def installed(self) -> bool:
        """Whether `start` will find the model without downloading it."""
        return bool(self._manifests(self.name))

    @override
    def command(self) -> list[str]:
        return ["ollama", "serve"]

    @override
    def environment(self) -> dict[str, str]:
        return {
            "HOME": str(self._folder),
            "OLLAMA_HOST": f"{LOOPBACK}:{self.port}",
            "OLLAMA_KEEP_ALIVE": "1h",
            "OLLAMA_MODELS": str(self._folder / "models"),
            "OLLAMA_NO_CLOUD": "1",
        }

    @override
    def start(self) -> None:
        """Start Ollama, after downloading and importing the model if need be."""
        if not self.installed:
            self._install()
        super().start()

    def _install(self) -> None:
        recipe = self.recipe
        weights = self._folder / "download" / self.name
        try:
            snapshot_download(
                recipe.repository,
                local_dir=weights,
                allow_patterns=["*.json", "model*.safetensors"],
                ignore_patterns="*/*",
                max_workers=1,  # Ctrl-C waits for each download that has begun.
            )
        except Exception as err:
            raise TestbedError(
                f"Could not download {recipe.repository}: {err}"
            ) from err
        convert(weights, weights / "model.gguf", recipe.splitter)
        (weights / "Modelfile").write_text(recipe.modelfile())
        super().start()
        try:
            subprocess.run(
                ["ollama", "create", self.name, "--quantize", recipe.bits],
                cwd=weights,
                env={**os.environ, **self.environment()},
                check=True,
            )
        except subprocess.CalledProcessError as err:
            raise self.failure("could not import the model") from err
        finally:
            self.stop()
        shutil.rmtree(weights)
        self._prune()

    def _prune(self) -> None:
        # An import leaves its unquantised copy, which Ollama is slow to drop.
        manifests = " ".join(path.read_text() for path in self._manifests("*"))
        used = set(re.findall(r"sha256:(\w+)", manifests))
        for blob in self._folder.glob("models/blobs/*"):
            if blob.name.removeprefix("sha256-") not in used:
                blob.unlink()

    def _manifests(self, name: str) -> list[Path]:
        return list(self._folder.glob(f"models/manifests/*/*/{name}/latest"))
