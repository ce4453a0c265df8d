"""The participants' web forms."""
