from zhdb.__main__ import main

if __name__ == "__main__":  # `serve --write` imports this file again in its workers
    main()
