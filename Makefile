PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
READY := $(VENV)/.ready
SETFIT := setfit==1.2.0 sentence-transformers==6.3.0
export CHAPTERS
# The chapters' kernel is whichever `python` comes first.
export PATH := $(abspath $(BIN)):$(PATH)

.PHONY: book pdf test test-slow test-gpu gpu-kit check lint unit bench record setup clean

book: $(READY)
	@$(BIN)/python -m book._tools.execute
	@$(BIN)/jupyter-book build . --quiet --warningiserror --keep-going >/dev/null
	@echo "Open _build/html/index.html"

pdf: book
	@$(BIN)/python -m book._tools.pdf

# The tests' models are tiny, so a process for each core beats several threads in one.
UNIT_TESTS := OMP_NUM_THREADS=1 $(BIN)/pytest -q --ignore tests/site --ignore tests/gpu -n auto --maxprocesses 4
check: $(READY)
	@$(MAKE) --no-print-directory --jobs 2 lint unit

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

unit: $(READY)
	$(UNIT_TESTS) -m "not slow and not lengthy"

test: check
	$(UNIT_TESTS) -m "lengthy and not slow"
	$(MAKE) book CHAPTERS=
	$(BIN)/pytest -q tests/site -n auto --maxprocesses 2 --dist loadfile

test-slow: $(READY)
	$(PIP) ray==2.61.0 $(SETFIT)
	$(MAKE) book CHAPTERS=
	OMP_NUM_THREADS=1 $(BIN)/pytest -v -m slow -n auto --maxprocesses 4 --dist loadgroup

# Once the kit is there, this installs and downloads nothing. Without .venv it uses $(PYTHON).
test-gpu: .gpu-kit/kit.tar.xz
	$(firstword $(wildcard $(BIN)/python) $(PYTHON)) -m tests.gpu

.gpu-kit/kit.tar.xz:
	$(MAKE) gpu-kit

gpu-kit: $(READY)
	$(BIN)/python -m tests.gpu.kit

# smart-pytorch comes alone, since it asks for old type stubs, which would hide NumPy's own.
bench: $(READY)
	$(PIP) --no-deps smart-pytorch==0.0.4
	$(PIP) $(SETFIT)
	$(BIN)/python -m tests.benchmarks $(BENCH)

record: $(READY)
	$(BIN)/python -m book._tools.record

setup: $(READY)

clean:
	rm -rf _build

# torch goes first, so that nothing else picks a build of it. On Linux, PyPI's build brings
# gigabytes of CUDA; without an NVIDIA GPU, spend a few seconds looking for the CPU build.
TORCH := $(shell grep '^torch==' requirements.txt)
PIP := $(BIN)/python -m pip install --quiet
$(READY): requirements.txt pyproject.toml
	@echo "Setting up $(VENV)"
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	nvidia-smi >/dev/null 2>&1 || $(PIP) --no-deps --retries 0 --timeout 5 \
		--index-url https://download.pytorch.org/whl/cpu $(TORCH) 2>/dev/null || true
	$(PIP) $(TORCH)
	$(PIP) -r requirements.txt -e .
	touch $@
