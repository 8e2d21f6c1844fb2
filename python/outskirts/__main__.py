"""`python -m outskirts`."""

from outskirts.cli import main

raise SystemExit(main())
