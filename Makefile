# Everything uses the one profile, because each profile costs a build of wasmtime and llama.cpp.
PROFILE := --release --locked

TARGET := $(or $(CARGO_TARGET_DIR),target)
LINTERS := $(TARGET)/linters

.PHONY: bench demo test lint setup

demo: setup
	cargo run $(PROFILE) -- run examples/stock_alert.py

test: setup
	cargo test $(PROFILE)

# CORPUS and JUDGE are as docs/results.md describes them.
bench: setup
	@test -d "$(CORPUS)" || { echo "error: name the folder of snippets, as in: make bench CORPUS=DIR" >&2; exit 2; }
	CORPUS="$(abspath $(CORPUS))" cargo bench $(subst --release,,$(PROFILE)) --bench speed
	python3 benches/coverage.py "$(TARGET)/release/partex" "$(CORPUS)" $(or $(JUDGE),$(wildcard $(CORPUS)/../judge/judge))

lint: setup
	@scripts/setup.sh lint "$(LINTERS)"
	cargo fmt --check
	cargo clippy $(PROFILE) --all-targets -- -D warnings
	"$(LINTERS)/bin/ruff" check
	"$(LINTERS)/bin/ruff" format --check
	"$(LINTERS)/bin/mypy"

setup:
	@scripts/setup.sh build
