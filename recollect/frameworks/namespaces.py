"""Naming a scope after a namespace, so that no two namespaces share one."""

from urllib.parse import quote, unquote

Namespace = tuple[str, ...]


def scope_of(namespace: Namespace) -> str:
    """Join the labels with dots. Dots, per cent signs and all that is not visible are escaped."""
    return ".".join("".join(map(_escaped, label)) for label in namespace)


def namespace_of(scope: str) -> Namespace:
    """Return the namespace that a scope is named after."""
    return tuple(unquote(label, errors="surrogatepass") for label in scope.split("."))


def _escaped(char: str) -> str:
    if char == ".":
        return "%2E"
    is_plain = char.isprintable() and char not in "% "
    return char if is_plain else quote(char, errors="surrogatepass")
