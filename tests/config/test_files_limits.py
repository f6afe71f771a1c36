"""A file at a limit loads; past it, the refusal names the limit."""

from tests.config.files import START, error, read, trigger
from tests.home import POLICY

BELL = trigger("event_type: bell")


def count(config_dir, text):
    folder = read(config_dir, text)
    assert folder.problems == []
    return len(folder.triggers.triggers)


def test_file_is_at_most_one_mebibyte(tmp_path):
    assert count(tmp_path, BELL.ljust(2**20, "#")) == 1
    assert "1 MiB" in error(tmp_path, BELL.ljust(2**20 + 1, "#"))
    assert "1 MiB" in error(tmp_path, policy=f"{POLICY}\n".ljust(2**20 + 1, "#"))


def test_file_has_at_most_100_000_values(tmp_path):
    def states(number):
        return BELL + f"    to: [{'a,' * number}]"

    # The file, its list, the trigger and their keys make twelve more.
    assert count(tmp_path, states(100_000 - 12)) == 1
    assert "100,000 values" in error(tmp_path, states(100_000 - 11))


def test_aliases_count_as_what_they_expand_to(tmp_path):
    for shape in ("[{}]", "{{<<: [{}]}}"):
        bomb = "a0: &a0 {k: v}\n" + "".join(
            f"a{n + 1}: &a{n + 1} {shape.format(f'*a{n},' * 9)}\n" for n in range(9)
        )
        assert "100,000 values" in error(tmp_path, bomb)
        assert "100,000 values" in error(tmp_path, policy=bomb)
    assert "alias" in error(tmp_path, "triggers: &self [*self]")


def test_long_text_cannot_be_repeated_without_bound(tmp_path):
    long = "x" * 500_000
    assert "16 MiB" in error(tmp_path, BELL + f"    to: [&a {long}, {'*a,' * 40}]")
    assert "16 MiB" in error(
        tmp_path, BELL + f"    to: [{'!secret a, ' * 40}]", secrets=f"a: {long}"
    )


def test_file_has_at_most_2000_triggers(tmp_path):
    def bells(number):
        return "triggers:\n" + "".join(
            f"- {{id: t{n}, prompt: Look., event_type: bell}}\n" for n in range(number)
        )

    assert count(tmp_path, bells(2000)) == 2000
    assert "line 2002: Over the limit of 2,000 triggers" in error(tmp_path, bells(2001))


def test_prompt_is_at_most_16_kibibytes_not_characters(tmp_path):
    full = "é" * 8192
    assert count(tmp_path, BELL.replace("Look.", full)) == 1
    assert "line 3, trigger faulty: prompt is over the limit of 16,384 bytes" in error(
        tmp_path, BELL.replace("Look.", f"{full}.")
    )
    assert "16,384 bytes" in error(tmp_path, f"instructions: {full}.\n{BELL}")


def test_deep_nesting_is_refused(tmp_path):
    for opening in ("[", "{a: ", "- "):
        assert "line 5: Nested deeper than 64" in error(
            tmp_path, f"{START}    to:\n      {opening * 100_000}"
        )


async def test_last_good_triggers_stay_armed_past_a_limit(home):
    await home.start(BELL)
    home.write("triggers.yaml", BELL.ljust(2**20 + 1, "#"))
    await home.advance(5)
    await home.fire("bell")

    assert "1 MiB" in home.repairs()["invalid_triggers_file"]
    assert home.fired() == ["faulty"]
