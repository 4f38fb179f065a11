"""The `zhdb` program's entry point."""

import gc
import os


def main() -> None:
    # Collecting garbage among the libraries' modules, as they load and again at exit, would take a
    # fifth of a short command's time. Threads for linear algebra would start and never be used.
    gc.set_threshold(1_000_000)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.pop("NUMBA_DISABLE_JIT", None)  # meant for the user's own code
    try:
        from zhdb.cli.app import run

        run()
    except KeyboardInterrupt:
        raise SystemExit(130) from None
    finally:
        gc.freeze()


if __name__ == "__main__":
    main()
