"""Names of files and objects."""


def is_uri(name: str) -> bool:
    return "://" in name
