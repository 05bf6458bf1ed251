"""Vega expressions that fit text to the room that a chart turns out to have."""

LETTER_WIDTH = 6.5  # pixels, on average
ROOM = "(containerSize()[0] || 1000)"  # the whole chart's, labels included; an exported figure has no limit


def wrapped(text: str, pixels: str) -> str:
    """The lines of a text, broken between words. Both arguments are expressions too."""
    letters = f"max(4, floor({pixels} / {LETTER_WIDTH}) - 1)"
    line = rf"regexp('(\\S.{{0,' + ({letters} - 1) + '}}(?= |$)|\\S{{' + {letters} + '}}) ?', 'g')"
    return rf"split(trim(replace({text}, {line}, '$1\n')), '\n')"
