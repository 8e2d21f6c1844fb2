"""`python -m outskirts`."""

from .cli import main

raise SystemExit(main())
