"""What all readers share: opening files, listing folders, and caching what was read."""

from ._caching import read_once as read_once
from ._folders import MediaKind as MediaKind, has_suffix as has_suffix, visible_files as visible_files
from ._opening import StrPath as StrPath, read_bytes as read_bytes, read_text as read_text
