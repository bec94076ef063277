"""The contract ABI: types, and the encoding of calls."""
