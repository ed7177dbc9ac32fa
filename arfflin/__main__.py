import sys

if __name__ == "__main__":
    # `python -m` puts the working folder first, where a stray file could pose as a library.
    if not sys.flags.safe_path:
        del sys.path[0]

    from arfflin.cli.main import main

    main()
