"""Modules whose fields are settings: declared with units and limits, checked, and set by dotted name."""

from ._checking import NONE as NONE
from ._configurable import (
    Configurable as Configurable,
    ConfigurableType as ConfigurableType,
    Declared as Declared,
    as_converted as as_converted,
    declared_settings as declared_settings,
    kind_of as kind_of,
    kinds_of as kinds_of,
    makes_its_own_fields as makes_its_own_fields,
)
from ._dotted_names import (
    Described as Described,
    class_of as class_of,
    describe_settings as describe_settings,
    with_settings as with_settings,
)
from ._fields import derived as derived, derived_names as derived_names, setting as setting
