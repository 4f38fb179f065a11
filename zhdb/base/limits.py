"""The stated limits. Input past one of them is refused before any work is done on it."""

MIB = 1 << 20

BOOK_BYTES = (
    256 * MIB
)  # a text file, one record, an EPUB's unpacked text, a dictionary or gold file
UNPACKED_BYTES = 512 * MIB  # of an EPUB or .docx, pictures included
SEGMENT_BYTES = 1024 * MIB
WORD_LENGTH = 100  # of a dictionary word, in characters
FREQUENCY = 10**12
TOTAL_FREQUENCY = 10**18
VOCABULARY = 100_000_000  # an id must fit the 27 bits that it has in a key
GROUPS = 100_000  # of --by
ORDER = 8
WINDOW = 100  # words on each side, for collocations
PATTERN_SIZE = 100_000  # items of a regular expression, with its repetitions written out
CQL_LENGTH = 2000  # characters
COMPARED = 2000  # groups, of which `compare` lists every pair
CELLS = 5_000_000  # rows of `matrix` and `freq`
SORTED_MATCHES = 2_000_000  # of `kwic`

# Of `serve`
REQUEST_BYTES = 1 * MIB
UPLOAD_BYTES = 512 * MIB
PAGE_ROWS = 100_000  # of one JSON answer
PAGE_CHARS = 64_000_000
