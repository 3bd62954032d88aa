"""Find what a library's own messages say to write in place of a name."""

import ast
import re
from collections.abc import Iterator

from torchrepro.upgrade.index.classes import Function, last_name

_IS_NOTICE = re.compile(r"deprecat|removed|renamed", re.IGNORECASE)
_CODE = r"`+([^`]+)`+|(?<![\w`])['\"]?([A-Za-z_][\w.]*(?:[a-z][A-Z]|_|\.[A-Za-z])[\w.]*\w)"
_ADVICE = re.compile(
    r"\b(?:(?<!not )(?<!n't )(?:use|consider using)"
    r"|in favou?r of|renamed(?: to)?|replaced (?:by|with)|moved to|switch to)\b:?",
    re.IGNORECASE,
)
_NO_CODE = r"v?\d|e\.g|i\.e|Py[A-Z]"
_LONGEST = 90


def replacements(tree: ast.Module) -> dict[str, str]:
    """By `name`, by `Class.member`, or by `callable(keyword)`."""
    found: dict[str, str] = {}
    for top in tree.body:
        members = top.body if isinstance(top, ast.ClassDef) else [top]
        for member in members if isinstance(top, ast.ClassDef | Function) else ():
            for subject, replacement in _in_member(getattr(top, "name", ""), member, member is not top):
                if replacement != re.findall(r"\w+", subject)[-1] and len(replacement) <= _LONGEST:
                    found.setdefault(subject, replacement)
    return found


def _in_member(top: str, member: ast.stmt, in_class: bool) -> Iterator[tuple[str, str]]:
    name = member.name if isinstance(member, Function) else ""
    is_constructor = name in ("__init__", "__post_init__", "__new__")
    owner = name if name and not is_constructor else top
    for decorator in member.decorator_list if isinstance(member, Function) else ():
        if isinstance(decorator, ast.Call) and "deprecat" in last_name(decorator) and decorator.args:
            new = next((each.value for each in decorator.keywords if each.arg == "new_name"), None)
            if isinstance(new, ast.Constant) and isinstance(old := decorator.args[0], ast.Constant):
                yield f"{owner}({old.value!s})", str(new.value)
    for message in _messages(member):
        advice = _ADVICE.search(message, 1)
        if not advice or not (new_text := _first_code(re.split(r"\.(?:\s|$)", message[advice.end() :])[0])):
            continue
        opening = _IS_NOTICE.split(message[: advice.start()])[0]
        old_text = _first_code(opening) or ""
        # `Trainer(gpus=1)`, `Callback.on_epoch_end`, `--push_to_hub_token` or `evaluation_strategy`.
        call = re.match(r"(?:[\w.]*\.)?(\w+)\((?:\.\.\., )?(\w+)(?:=[^,]*)?\)$", old_text)
        parts = call.groups() if call else re.sub(r"^--|\(\)$", "", old_text).split(".")[-2:]
        if isinstance(member, ast.AnnAssign) and in_class:
            yield f"{top}({last_name(member.target)})", new_text
        elif not old_text or (parts[-1] in (top, name) and not call):
            if old_text or re.search(rf"(?i)\b(this (method|function|class)|{top}|{name or top})\b", opening):
                yield f"{top}.{name}" if in_class and not is_constructor and parts[-1] != top else top, new_text
        elif all(map(str.isidentifier, parts)):
            is_member = len(parts) > 1 and not call
            yield ".".join(parts) if is_member else f"{parts[0] if call else owner}({parts[-1]})", new_text


def _messages(node: ast.AST) -> Iterator[str]:
    """Strings that announce a removal, with `...` for whatever is formatted into them. Docstrings are left out."""
    if isinstance(node, ast.JoinedStr | ast.Constant):
        parts = node.values if isinstance(node, ast.JoinedStr) else [node]
        text = "".join(str(part.value) if isinstance(part, ast.Constant) else "..." for part in parts)
        yield from [" ".join(text.split())] if _IS_NOTICE.search(text) else ()
    elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
        for child in ast.iter_child_nodes(node):
            yield from _messages(child)


def _first_code(text: str) -> str | None:
    codes = ((found[1] or found[2]).strip() for found in re.finditer(_CODE, re.sub(r"https?://\S+", "", text)))
    return next((code for code in codes if re.search("[A-Za-z]", code) and not re.match(_NO_CODE, code)), None)
