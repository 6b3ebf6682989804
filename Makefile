# A thin front for CMake. Each target first installs what it lacks (see scripts/need.sh).

PREFIX ?= /usr/local/softacl
JOBS ?= $(shell nproc)
# For example: make test SANITIZE=address,undefined
SANITIZE ?=

comma := ,
BUILD ?= build/$(if $(SANITIZE),$(subst $(comma),-,$(SANITIZE)),dev)
NEED := scripts/need.sh
VENV := .deps/venv/bin
BUILD_PACKAGES := gcc g++ cmake ninja-build pkg-config libjpeg-dev libpng-dev python3-dev
CONFIGURE = cmake -S . -G Ninja --log-level=WARNING \
	"-DSOFTACL_ONNXRUNTIME=$(CURDIR)/.deps/engine/libonnxruntime.so.1"

.PHONY: all tools demo python perplexity dev test test-torch test-checked test-threads \
	test-neon test-avx512 fuzz check-engine check-minilm bench speed-page coverage lint format \
	install package test-packages clean

all: tools
	$(CONFIGURE) -B build/release
	cmake --build build/release -j $(JOBS)

tools:
	@$(NEED) debian $(BUILD_PACKAGES)
	@$(NEED) engine

demo: tools
	@$(NEED) python demo
	@$(CONFIGURE) -B build/release -DSOFTACL_EXAMPLES=ON >/dev/null
	@cmake --build build/release -j $(JOBS)
	@$(VENV)/python examples/prepare.py .deps/demo build/demo
	@examples/demo.sh build/release build/demo

# The Python package alone, in build/dev/python.
python: tools
	@$(NEED) debian libcmocka-dev
	@$(CONFIGURE) -B build/dev -DSOFTACL_DEVELOPER=ON >/dev/null
	@cmake --build build/dev -j $(JOBS) --target softacl_python atc

perplexity: python
	@$(NEED) python perplexity
	@PYTHONPATH=build/dev/python:examples $(VENV)/python -m kv_perplexity $(ARGS)

dev: tools
	@$(NEED) debian libcmocka-dev zsh
	$(CONFIGURE) -B $(BUILD) -DSOFTACL_DEVELOPER=ON -DSOFTACL_SANITIZE=$(SANITIZE)
	cmake --build $(BUILD) -j $(JOBS)

test: dev
	@$(NEED) python test demo
	ctest --test-dir $(BUILD) -j $(JOBS) --output-on-failure
	scripts/pytest.sh $(BUILD) -n $(JOBS)

# The Python package with PyTorch, and the perplexity example against transformers.
test-torch: python
	@$(NEED) conda torch python=3.11 pytorch-cpu=2.10 numpy pip
	@$(NEED) conda_python torch
	SOFTACL_BUILD="$(CURDIR)/build/dev" PYTHONPATH="$(CURDIR)/build/dev/python:$(CURDIR)/examples" \
		.deps/conda/torch/bin/python -m pytest tests/torch $(ARGS)

# The same tests in checked mode, where any finding fails a test unless that is marked as making
# the mistake on purpose. Left out are those that start programs in an environment of their own.
UNCHECKED := atc bench command command_aipp command_run environment examples fuzz_replay growth \
	install interface lifetime mistakes whole_files
CHECKED_PYTEST = scripts/pytest.sh $(BUILD) -n $(JOBS) \
	$(foreach name,$(UNCHECKED),--ignore tests/python/test_$(name).py)
test-checked: dev
	@$(NEED) python test demo
	SOFTACL_CHECK=warn ctest --test-dir $(BUILD) -j $(JOBS) --output-on-failure \
		-E 'kernels|division|fuzz|faults|sequences'
	SOFTACL_CHECK=warn $(CHECKED_PYTEST)
	SOFTACL_CHECK=warn SOFTACL_RUN_MODE=device $(CHECKED_PYTEST) -m 'not misuse'

# ThreadSanitizer on the tests that need no ONNX Runtime. It cannot cope with the wide address
# randomisation of recent kernels, so that is turned off.
THREAD_TESTS := test_threads test_streams test_events test_callbacks test_pool test_loans
test-threads: tools
	@$(NEED) debian libcmocka-dev
	$(CONFIGURE) -B build/thread -DSOFTACL_DEVELOPER=ON -DSOFTACL_SANITIZE=thread
	cmake --build build/thread -j $(JOBS) --target $(THREAD_TESTS)
	setarch -R ctest --test-dir build/thread -j $(JOBS) --output-on-failure \
		-R '^($(shell echo $(THREAD_TESTS) | tr ' ' '|'))$$'
	SOFTACL_CHECK=1 setarch -R build/thread/tests/test_threads

# The kernel tests at vector levels that this CPU may lack, emulated if it does.
ifneq ($(shell uname -m),aarch64)
CROSS := -DCMAKE_TOOLCHAIN_FILE=cmake/aarch64.cmake
endif
test-neon: tools
	@$(NEED) debian $(if $(CROSS),g++-aarch64-linux-gnu qemu-user) \
		libcmocka-dev:arm64 libjpeg-dev:arm64 libpng-dev:arm64
	cmake -S . -G Ninja --log-level=WARNING -B build/aarch64 -DSOFTACL_DEVELOPER=ON $(CROSS)
	cmake --build build/aarch64 -j $(JOBS) --target softacl kernel_tests
	JOBS=$(JOBS) tests/emulated/neon.sh build/aarch64

test-avx512: tools
	@$(NEED) debian libcmocka-dev zsh
	$(CONFIGURE) -B build/dev -DSOFTACL_DEVELOPER=ON
	cmake --build build/dev -j $(JOBS) --target kernel_tests
	JOBS=$(JOBS) tests/emulated/avx512.sh build/dev

# For example: make fuzz ONLY=model FUZZ_SECONDS=600
FUZZ_SECONDS ?= 60
fuzz: dev
	@$(NEED) debian clang libclang-rt-dev
	@$(NEED) python test
	CC=clang $(CONFIGURE) -B build/fuzz -DSOFTACL_DEVELOPER=ON -DSOFTACL_SANITIZE=address,undefined \
		-DCMAKE_BUILD_TYPE=None "-DCMAKE_C_FLAGS=-O1 -g -fsanitize=fuzzer-no-link"
	cmake --build build/fuzz -j $(JOBS) --target fuzzers
	SOFTACL_BUILD=$(BUILD) $(VENV)/python tests/fuzz/seeds.py build/fuzz/seeds
	tests/fuzz/run.sh build/fuzz $(FUZZ_SECONDS) $(ONLY)

# Two checks that download something: ONNX Runtime's header, and a real transformer.
check-engine: tools
	scripts/check_engine.sh

check-minilm: dev
	@$(NEED) python test demo
	scripts/pytest.sh $(BUILD) -s tests/python/check_minilm.py

# For example: make bench ARGS='--no-peers prefill/int8'. ARGS=--help lists the options.
bench: tools
	@$(NEED) debian libcmocka-dev
	$(CONFIGURE) -B build/dev -DSOFTACL_DEVELOPER=ON
	cmake --build build/dev -j $(JOBS) --target bench
	bench/run.sh --chart build/dev/bench/chart.svg $(ARGS)

speed-page:
	@$(NEED) python charts
	$(VENV)/python -m bench.page build/dev/bench/results.json

# Kernels for other levels than this CPU's are covered by test-neon and test-avx512 instead.
coverage: tools
	@$(NEED) debian libcmocka-dev zsh
	@$(NEED) python test demo coverage
	$(CONFIGURE) -B build/coverage -DSOFTACL_DEVELOPER=ON -DSOFTACL_COVERAGE=ON
	cmake --build build/coverage -j $(JOBS)
	find build/coverage -name '*.gcda' -delete
	ctest --test-dir build/coverage -j $(JOBS) --output-on-failure -E division
	scripts/pytest.sh build/coverage -n $(JOBS)
	$(VENV)/gcovr build/coverage --filter src/ -j $(JOBS) --print-summary \
		$(if $(shell grep -m1 avx512vbmi /proc/cpuinfo),,--exclude src/kernels/avx512) \
		--gcov-ignore-parse-errors all --txt build/coverage/report.txt

lint: dev
	@$(NEED) debian clang-format clang-tidy libyuv-dev libopencv-imgproc-dev \
		$(if $(CROSS),g++-aarch64-linux-gnu)
	@$(NEED) python test demo bench charts perplexity lint
	scripts/lint.sh $(BUILD) $(FILES)

format:
	@$(NEED) debian clang-format
	@$(NEED) python lint
	scripts/sources.sh '*.c' '*.h' '*.cpp' | xargs clang-format -i
	$(VENV)/ruff format --quiet
	$(VENV)/ruff check --quiet --select I --fix

install: all
	cmake --install build/release --prefix "$(PREFIX)"

package: all
	@$(NEED) debian dpkg-dev
	@$(NEED) python package
	scripts/package.sh build/release

# Installs each package outside the checkout, and runs programs against it. The library is built
# three times with the same flags, so ccache does the repeats.
test-packages:
	@$(NEED) debian ccache git
	@$(NEED) python test
	CC="$(CC)" CMAKE_C_COMPILER_LAUNCHER=ccache CCACHE_BASEDIR="$(CURDIR)" CCACHE_NOHASHDIR=1 \
		$(MAKE) package
	$(VENV)/python -m pytest tests/packages -n $(JOBS) $(ARGS)

clean:
	rm -rf build dist
