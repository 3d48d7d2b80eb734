# Everything uses the one profile, because each profile costs a build of wasmtime and llama.cpp.
PROFILE := --release --locked

TARGET := $(or $(CARGO_TARGET_DIR),target)
LINTERS := $(TARGET)/linters

PARTEX_TEST_MODEL ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/partex-test/smollm2-135m-instruct-q8_0.gguf
export PARTEX_TEST_MODEL

# With this set, llama.cpp is silently built without AVX2, and runs several times slower.
unexport SOURCE_DATE_EPOCH

.PHONY: bench demo demo-model test lint bench-model setup test-model

demo: setup
	cargo run $(PROFILE) -- run examples/stock_alert.py

demo-model: setup test-model
	cargo run $(PROFILE) -- run examples/guest_list.py --model "$(PARTEX_TEST_MODEL)" --policy model --steps

test: setup test-model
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

# Needs llama.cpp's llama-bench, on PATH or in LLAMA_BENCH.
bench-model: setup test-model
	cargo test $(PROFILE) --lib generation_keeps_up_with_llama_bench -- --ignored --nocapture

test-model:
	@scripts/setup.sh model "$(PARTEX_TEST_MODEL)"

setup:
	@scripts/setup.sh build
