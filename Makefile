# Everything uses the one profile, because each profile costs a build of wasmtime and llama.cpp.
PROFILE := --release --locked

TARGET := $(or $(CARGO_TARGET_DIR),target)
LINTERS := $(TARGET)/linters
# Where the benchmark installs the packages that its corpus lists.
SITE := $(TARGET)/bench-site
WHEELS := $(TARGET)/bench-wheels
WHEEL_USER := $(abspath $(TARGET))/wheel-user

PARTEX_TEST_MODEL ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/partex-test/smollm2-135m-instruct-q8_0.gguf
export PARTEX_TEST_MODEL
# The model that the docs' figures are for. It is too slow for the tests.
MEASURED_MODEL ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/partex-test/smollm2-1.7b-instruct-q4_0.gguf
PARTEX_TEST_TOOLS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/partex-test/tools
export PARTEX_TEST_TOOLS
PARTEX_TEST_SCIENCE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/partex-test/science
export PARTEX_TEST_SCIENCE

# With this set, llama.cpp is silently built without AVX2, and runs several times slower.
unexport SOURCE_DATE_EPOCH

# The unit tests that start Python or load a model.
SLOW_TESTS := sandbox::tests engine::fixtures engine::operations model::policy::tests model::llama::inference

.PHONY: bench bench-speed bench-gains bench-site demo demo-model test quick lint bench-model measured-model setup test-model test-tools test-ray test-wheel dist science test-science bench-science

demo: setup
	cargo run $(PROFILE) -- run examples/stock_alert.py

demo-model: setup measured-model
	cargo run $(PROFILE) -- run examples/upload.py --policy rules
	cargo run $(PROFILE) -- run examples/upload.py --model "$(MEASURED_MODEL)"

test: setup test-model test-tools
	cargo test $(PROFILE)

# Only partex itself is left unoptimised, so the dependencies are those that the other targets have built.
quick: setup
	cargo test $(PROFILE) --config profile.release.package.partex.opt-level=0 --lib -- $(SLOW_TESTS:%=--skip %) $(ONLY)

# CORPUS and JUDGE are as docs/results.md describes them.
bench: bench-speed
	python3 benches/coverage.py "$(TARGET)/release/partex" "$(CORPUS)" $(or $(JUDGE),$(wildcard $(CORPUS)/../judge/judge))
	python3 benches/mutants.py "$(TARGET)/release/partex" "$(CORPUS)/functions.jsonl"
	python3 benches/crashes.py "$(TARGET)/release/partex" "$(SITE)" "$(CORPUS)/modules.txt"

# ONLY names some of the parts of benches/speed.
bench-speed: setup bench-site
	@test -d "$(WHEELS)" || python3 -m pip download --quiet --no-deps --only-binary :all: --platform any \
	    --dest "$(WHEELS)" -r benches/speed/wheels.txt
	CORPUS="$(abspath $(CORPUS))" SITE="$(abspath $(SITE))" WHEELS="$(abspath $(WHEELS))" \
	    cargo bench $(subst --release,,$(PROFILE)) --bench speed -- $(ONLY)

# ONLY names some of formats, agent and modules. MODELS are GGUF files.
bench-gains: setup bench-site measured-model
	cargo build $(PROFILE)
	for part in $(or $(ONLY),formats agent modules); do python3 benches/models.py $$part "$(TARGET)/release/partex" \
	    "$(CORPUS)" $(or $(JUDGE),$(CORPUS)/../judge/judge) "$(SITE)" $(or $(MODELS),"$(MEASURED_MODEL)") || exit; done

bench-site:
	@test -d "$(CORPUS)" || { echo "error: name the folder of snippets, as in: make bench CORPUS=DIR" >&2; exit 2; }
	@test -d "$(SITE)" || python3 -m pip install --quiet --no-compile --target "$(SITE)" -r "$(CORPUS)/packages.txt"

# The first time, this downloads 100 MB and compiles for some minutes.
science: setup
	@scripts/setup.sh science "$(PARTEX_TEST_SCIENCE)"
	PARTEX_HOME="$(PARTEX_TEST_SCIENCE)/home" cargo run $(PROFILE) -- runtime add science "$(PARTEX_TEST_SCIENCE)"/*.whl

test-science: science test-model
	cargo test $(PROFILE) --test cli --test hostile -- --ignored science::

# PYTHON names a native interpreter that has pandas.
bench-science: science
	PARTEX_HOME="$(PARTEX_TEST_SCIENCE)/home" cargo bench $(subst --release,,$(PROFILE)) --bench libraries

test-ray: setup
	@scripts/setup.sh ray "$(TARGET)/ray"
	cargo build $(PROFILE)
	PARTEX="$(abspath $(TARGET))/release/partex" "$(TARGET)/ray/bin/pytest" -p no:cacheprovider tests/ray

dist: setup
	@scripts/setup.sh packaging "$(TARGET)/packaging"
	scripts/dist.sh "$(TARGET)/packaging" "$(TARGET)/dist"

# As its user has it: in an environment of its own, with no Rust on PATH.
test-wheel: dist
	@scripts/setup.sh wheel "$(WHEEL_USER)"
	"$(WHEEL_USER)/bin/pip" install --quiet --no-index --force-reinstall "$(TARGET)"/dist/*.whl
	PATH="$(WHEEL_USER)/bin:/usr/bin:/bin" PARTEX_HOME="$(abspath $(TARGET))/tmp/partex-home" \
	    "$(WHEEL_USER)/bin/pytest" -p no:cacheprovider tests/wheel

lint: setup
	@scripts/setup.sh lint "$(LINTERS)"
	cargo fmt --check
	cargo clippy $(PROFILE) --all-targets -- -D warnings
	"$(LINTERS)/bin/ruff" check
	"$(LINTERS)/bin/ruff" format --check
	"$(LINTERS)/bin/mypy"

bench-model: setup measured-model
	PARTEX_TEST_MODEL="$(MEASURED_MODEL)" cargo test $(PROFILE) --lib keeps_up_with_plain_decoding -- --ignored --nocapture

# The first time, this downloads 3.4 GB and writes 1 GB.
measured-model:
	@scripts/setup.sh model "$(MEASURED_MODEL)" 1.7B Q4_0

test-model:
	@scripts/setup.sh model "$(PARTEX_TEST_MODEL)" 135M Q8_0

test-tools:
	@scripts/setup.sh tools "$(PARTEX_TEST_TOOLS)"

setup:
	@scripts/setup.sh build
