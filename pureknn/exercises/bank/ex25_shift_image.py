"""Shifting an image (lesson 14)"""


def shift_image(pixels: list[int], width: int, offset: int) -> list[int]:
    """Return a new image, moved `offset` pixels to the right, or to the left if it is negative.

    An image is one flat list with a feature for each pixel: its top line of `width` pixels, then
    the next line, and so on. It need not be square. Each line moves separately. Pixels that move
    past its edge are dropped, and the ones left empty become 0. `offset` is from -width to width.

    Adding shifted copies of the training images, with the same labels, teaches a classifier that
    position does not matter. This is called data augmentation. Do not modify `pixels`.

    >>> shift_image([1, 2, 3, 4, 5, 6], 3, 1)  # two lines: 1 2 3 and 4 5 6
    [0, 1, 2, 0, 4, 5]
    >>> shift_image([1, 2, 3, 4, 5, 6], 3, -2)
    [3, 0, 0, 6, 0, 0]
    """
    shifted = []
    for line_start in range(0, len(pixels), width):
        for x in range(width):
            source_x = x - offset
            if 0 <= source_x < width:
                shifted.append(pixels[line_start + source_x])
            else:
                shifted.append(0)
    return shifted


# ---- for the checker ----
from . import Arguments, Random  # noqa: E402

HINTS = [
    "Work on one line at a time. The lines start at the indices range(0, len(pixels), width).",
    "The new pixel at position x of a line comes from position x - offset of the same line.",
    "If 0 <= x - offset < width, append pixels[line_start + x - offset]. Otherwise append 0.",
]
CASES = {
    "shift_image([1, 2, 3, 4], 2, 1)": [0, 1, 0, 3],
    "shift_image([1, 2, 3, 4], 2, -1)": [2, 0, 4, 0],
    "shift_image([1, 2], 2, 0)": [1, 2],
    "shift_image([1, 2], 2, 2)": [0, 0],
}
MISTAKES = {
    "the image moves in the opposite direction.": ("x - offset", "x + offset"),
    "pixels wrap around to the other edge. They should be dropped.": (
        "x - offset",
        "(x - offset) % width",
    ),
    "the flat list is shifted as a whole, so pixels move into another line.": (
        "0 <= source_x < width",
        "0 <= line_start + source_x < len(pixels)",
    ),
}
SYMPTOMS = {
    "wrong only when offset is 0. The slice `line[:-0]` is empty.": (
        lambda actual, pixels, width, offset: offset == 0
    )
}


def generate_arguments(random: Random, size: int) -> Arguments:
    width = random.randint(1, min(size, 30))
    height = random.randint(1, min(size, 12))
    pixels = [random.randint(0, 16) for _ in range(width * height)]
    return {"shift_image": (pixels, width, random.randint(-width, width))}
