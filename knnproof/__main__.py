from knnproof.cli import main

raise SystemExit(main())
