# shellcheck shell=bash
# Sourced by the other scripts: puts Python, the packages and ntfy on PATH, and
# changes to the repository's root. All that it installs goes into .tools/.
# With HA=newest they run on the newest Home Assistant instead of the pinned one.
# Written for bash 3.2, which is what macOS ships.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
tools="$PWD/.tools"

say() { printf '%s\n' "$@" >&2; }
die() { say "$@"; exit 1; }
have() { command -v "$1" >/dev/null 2>&1; }

case ${HA:-pinned} in
  pinned) venv="$tools/venv" ;;
  newest) venv="$tools/venv-newest" ;;
  *) die "HA is '$HA'. Set it to pinned or newest." ;;
esac

export UV_CACHE_DIR="$tools/cache/uv" UV_PYTHON_INSTALL_DIR="$tools/uv-python"
export HF_XET_CACHE="$tools/cache/xet"
# uv installs no bytecode, and without any each start compiles Home Assistant anew.
export PYTHONPYCACHEPREFIX="$tools/cache/pyc" PYTHONDONTWRITEBYTECODE=
export PATH="$venv/bin:$PATH:$tools/ntfy/bin:$tools/ollama/bin"

# conda_install FOLDER PACKAGE: fails when there is no micromamba or conda.
conda_install() {
  local conda
  conda=$(command -v micromamba || command -v conda) || return
  say "Installing $2 into .tools/$1"
  rm -rf "${tools:?}/$1"
  MAMBA_ROOT_PREFIX="$tools/cache/mamba" CONDA_PKGS_DIRS="$tools/cache/conda" \
    CONDA_REGISTER_ENVS=false \
    "$conda" create --yes --quiet --prefix "$tools/$1" \
    --override-channels --channel conda-forge "$2" >&2
}

# Prints the path of a Python that is new enough for Home Assistant.
find_python() {
  local python
  for python in python3.14 python3 "$tools/python/bin/python"; do
    "$python" -c 'import ensurepip, sys
assert sys.version_info >= (3, 14, 2)
print(sys.executable)' 2>/dev/null && return
  done
  return 1
}

create_venv() {
  local python
  rm -rf "$venv"
  hash -r
  if python=$(find_python); then
    "$python" -m venv "$venv"
  elif conda_install python 'python>=3.14.2,<3.15'; then
    "$tools/python/bin/python" -m venv "$venv"
  elif have uv; then
    uv venv --quiet --seed --python '>=3.14.2,<3.15' "$venv"
  else
    return 1
  fi
}

install_packages() {
  # uv, which Home Assistant needs anyway, takes seconds where pip takes minutes.
  python -m pip install --quiet --no-cache-dir --disable-pip-version-check uv || return
  if [[ ${HA:-} == newest ]]; then
    python scripts/install_newest.py
  else
    python -m uv pip install --quiet --python "$venv" -r requirements_test.txt
  fi
}

need_packages() {
  local stamp="$venv/requirements.txt"
  # The shebang of pip breaks when the repository moves or its Python goes away.
  "$venv/bin/pip" --version >/dev/null 2>&1 || create_venv ||
    die "Could not get Python 3.14.2 or later." \
      "Install it, or one of micromamba, conda and uv, and run this again."
  cmp -s requirements_test.txt "$stamp" && return
  say "Installing Home Assistant and the test tools into .tools/${venv##*/}"
  install_packages || die "Could not install requirements_test.txt; the reason is above."
  cp requirements_test.txt "$stamp"
}

# Some builds of ntfy, such as its own for macOS, hold only the client.
ntfy_serves() { ntfy serve --help 2>/dev/null | grep -e --listen-http >/dev/null; }

need_ntfy() {
  ntfy_serves && return
  PATH="$tools/ntfy/bin:$PATH"
  ntfy_serves || { conda_install ntfy 'ntfy>=2.16' && hash -r && ntfy_serves; } ||
    die "Could not get an ntfy server." \
      "Put ntfy 2.16 or later, with its serve command, on PATH, or install micromamba or conda."
}

# Without a browser the panel's tests would be skipped, and so pass unseen.
need_chromium() {
  have chromium && return
  local apt=(apt-get --quiet --yes)
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  { "${apt[@]}" update && "${apt[@]}" install --no-install-recommends chromium; } ||
    die "Could not install Chromium. Put a chromium on PATH."
}

need_ollama() {
  have ollama || conda_install ollama 'ollama=*=cpu*' ||
    die "Could not get Ollama to run the model." \
      "Install it, or micromamba or conda; or pass --brain URL or --scripted."
}

need_ntfy
need_packages
