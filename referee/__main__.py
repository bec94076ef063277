"""`python -m referee`."""

import sys

if __name__ == "__main__":
    # -m puts the working directory first, and it may be the project under audit.
    if not sys.flags.safe_path:
        del sys.path[0]

    from referee.cli import main

    main()
