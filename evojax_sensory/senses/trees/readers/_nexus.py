"""Cutting a NEXUS file down to its trees. DendroPy trips over many programs' other commands and blocks."""

import re

_SIGNATURE = re.compile(r"#nexus|\bbegin\s+\w+\s*;", re.I)
_TOKEN = re.compile(r"'[^']*'|[\[\];]|[^'\[\];]+|'")  # a quoted name, a bracket or semicolon, or other text
_TOKEN_IN_COMMENT = re.compile(r"[\[\]]|[^\[\]]+")  # where quotes and semicolons mean nothing
_ROOTING_COMMENTS = "&R", "&U"


def is_nexus(text: str) -> bool:
    return _SIGNATURE.search(text) is not None


def plain_nexus(text: str) -> str:
    """A NEXUS file with only the commands that say what the trees are."""
    body = re.sub("#nexus", "", text, count=1, flags=re.I)
    taxa_block = ""
    tree_commands = []
    block = ""
    for command in _commands(body):
        keyword, rest = _keyword_and_rest(command)
        match keyword.lower():
            case "begin":
                block = rest.strip().lower()
            case "taxlabels":  # a tree may give its tips by their numbers in this list
                most_taxa = len(rest)  # DendroPy needs only a bound on their number
                taxa_block = f"begin taxa; dimensions ntax={most_taxa}; taxlabels {rest}; end;"
            case "translate" if block == "trees":
                tree_commands.append(f"translate {rest.rstrip().removesuffix(',')};")
            case "tree" if block == "trees":
                tree_commands.append(f"tree {rest};")
            case "utree" if block == "trees":
                tree_commands.append(f"tree {rest.replace('=', '= [&U]', 1)};")
    return f"#NEXUS\n{taxa_block}\nbegin trees; {' '.join(tree_commands)} end;"


def _commands(text: str) -> list[str]:
    """What lies between semicolons, without comments, except those that say whether a tree is rooted."""
    commands: list[list[str]] = [[]]
    comment_depth = 0
    position = 0
    while position < len(text):
        in_comment = comment_depth > 0
        pattern = _TOKEN_IN_COMMENT if in_comment else _TOKEN
        found = pattern.match(text, position)
        assert found is not None  # each pattern matches any character
        token = found[0]
        position = found.end()
        if token == "[":
            comment_depth += 1
        elif in_comment:
            if token == "]":
                comment_depth -= 1
            elif token.upper() in _ROOTING_COMMENTS:
                commands[-1].append(f"[{token}]")
        elif token == ";":
            commands.append([])
        else:
            commands[-1].append(token)
    return ["".join(tokens) for tokens in commands]


def _keyword_and_rest(command: str) -> tuple[str, str]:
    match command.split(maxsplit=1):
        case [keyword, rest]:
            return keyword, rest
        case _:
            return command.strip(), ""
