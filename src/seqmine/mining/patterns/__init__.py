"""Exact mining of sequential patterns.

A pattern is a string of tokens. A token is twice an item's code, plus one if the item begins a new step.
"""

from typing import Literal

Algorithm = Literal["auto", "gsp", "spade"]
Keep = Literal["all", "closed", "maximal"]
