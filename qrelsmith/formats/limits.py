"""How large input may be. Each limit is far above real use, and is stated in docs/formats.md."""

import re

MIB = 1 << 20

MAX_LINE_BYTES = 16 * MIB
MAX_TREC_BYTES = 1024 * MIB
MAX_TABLE_BYTES = 256 * MIB
MAX_LINES = 20_000_000
MAX_COLUMNS = 20_000
MAX_VECTOR_LENGTH = 8192
MAX_ID_LENGTH = 255
MAX_GRADE = 1_000_000
MAX_JSON_DEPTH = 64
MAX_TOPICS = 1_000_000
MAX_READER_MEMORY = 2048 * MIB
MAX_READER_SECONDS = 120
# A corpus may have any size, but real text packs about 4 to 1, and a bomb 1,000 to 1.
MAX_PACKING_RATIO = 500
ANY_RATIO_BYTES = 64 * MIB

# NUL, and half a surrogate pair. PostgreSQL holds neither.
UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")
