"""An XML file to a tree that NetworkX's readers accept."""

from pathlib import Path
from xml.etree import ElementTree
from xml.parsers import expat

from ...errors import InputError
from .files import read_bytes


def read_xml(path: Path, namespace: str) -> ElementTree.Element:
    """The root, with the format's own elements in `namespace`, whichever version of it the file gives, or none."""

    def refuse_entity(name: str, *_: object) -> None:
        raise InputError(f"{path.name} declares the XML entity {name!r}, which could expand to any size. Write it out.")

    content = read_bytes(path)
    guard = expat.ParserCreate()
    guard.EntityDeclHandler = refuse_entity
    guard.Parse(content, True)
    root = ElementTree.fromstring(content)
    given = root.tag.rpartition("}")[0]
    if given != "{" + namespace:
        for element in root.iter():
            prefix, _, name = element.tag.rpartition("}")
            if prefix == given:
                element.tag = f"{{{namespace}}}{name}"
    return root
