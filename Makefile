# Everything uses the one profile, because each profile costs a build of wasmtime and llama.cpp.
PROFILE := --release --locked

TARGET := $(or $(CARGO_TARGET_DIR),target)
LINTERS := $(TARGET)/linters

.PHONY: demo test lint setup

demo: setup
	cargo run $(PROFILE) -- run examples/stock_alert.py

test: setup
	cargo test $(PROFILE)

lint: setup
	@scripts/setup.sh lint "$(LINTERS)"
	cargo fmt --check
	cargo clippy $(PROFILE) --all-targets -- -D warnings
	"$(LINTERS)/bin/ruff" check
	"$(LINTERS)/bin/ruff" format --check
	"$(LINTERS)/bin/mypy"

setup:
	@scripts/setup.sh build
