"""Print a script that makes the Tab key complete commands, learners, filters and flags.

Add the line for your shell to its start-up file:

  bash, in ~/.bashrc:                   eval "$(arfflin completion bash)"
  zsh, in ~/.zshrc after compinit:      eval "$(arfflin completion zsh)"
  fish, in ~/.config/fish/config.fish:  arfflin completion fish | source"""

import io
import re
from contextlib import redirect_stdout

from arfflin.cli.console import Words, show
from arfflin.cli.listing import KINDS
from arfflin.cli.main import COMMANDS, main
from arfflin.common.errors import UsageError

USAGE = "arfflin completion bash|zsh|fish"

# Each script passes the words up to the cursor, and falls back on file names where we offer none.
SCRIPTS = {
    "bash": """_arfflin() {
  COMPREPLY=($(arfflin completion --for "${COMP_WORDS[@]:1:COMP_CWORD}" 2> /dev/null))
}
complete -o default -F _arfflin arfflin
""",
    "zsh": """_arfflin() {
  local -a found
  found=($(arfflin completion --for "${(@)words[2,CURRENT]}" 2> /dev/null))
  if (( $#found )); then compadd -a found; else _files; fi
}
compdef _arfflin arfflin
""",
    "fish": """function _arfflin
  set -l last (commandline -ct)
  set -l before (commandline -opc)
  set -l found (arfflin completion --for $before[2..] "$last" 2> /dev/null)
  if set -q found[1]; printf '%s\\n' $found; else; __fish_complete_path "$last"; end
end
complete -c arfflin -f -a '(_arfflin)'
""",
}
_KIND_AFTER_COMMAND = {"run": "learners", "filter": "filters", "select": "evaluators"}
_KIND_AFTER_FLAG = {"--measure": "measures", "--resampling": "resamplings"}
_SUBCOMMANDS = {"plugin": ["new", "check"], "completion": list(SCRIPTS)}
_FLAGS_IN_HELP = re.compile(r"^  (-\S+(?: -\S+)*)", re.M)


def command(given: list[str]) -> None:
    """Run `arfflin completion` with the words that follow it."""
    if given[:1] == ["--for"]:
        *before, last = given[1:] or [""]
        show("".join(f"{word}\n" for word in completions(before, last)))
        return
    words = Words(given)
    words.exit_if_help(USAGE, __doc__)
    (shell,) = words.arguments(USAGE, 1, 1)
    if shell not in SCRIPTS:
        raise UsageError(f"there is no completion for {shell!r}; use bash, zsh or fish")
    show(SCRIPTS[shell])


def completions(before: list[str], start: str) -> list[str]:
    """Return the words that begin with `start` and can follow the words `before`."""
    words = _flags(before) if start.startswith("-") else _names(before)
    return [word for word in dict.fromkeys(words) if word.startswith(start)]


def _names(before: list[str]) -> list[str]:
    match before:
        case []:
            return list(COMMANDS)
        case [name] if name in _SUBCOMMANDS:
            return _SUBCOMMANDS[name]
        case [name]:
            kind = _KIND_AFTER_COMMAND.get(name, name)
        case _:
            kind = _KIND_AFTER_FLAG.get(before[-1], "")
    components = KINDS[kind].registry.everything()[0] if kind in KINDS else []
    return [component.__name__ for component in components]


def _flags(before: list[str]) -> list[str]:
    """Return the flags that the command's help lists, with those of its learner or filter."""
    # No other word is passed on, so that Tab never reads a file or loads a --plugin.
    subject = before[:2] if before[1:2] and before[1] in _names(before[:1]) else before[:1]
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), "utf-8")) as printed:
        main([*subject, "--help"])
        printed.seek(0)
        lists = _FLAGS_IN_HELP.findall(printed.read())
    return [*", ".join(lists).split(", "), "--help"]
