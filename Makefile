# A thin front for CMake. Each target first installs what it lacks (see scripts/need.sh).

PREFIX ?= /usr/local/softacl
JOBS ?= $(shell nproc)
# For example: make test SANITIZE=address,undefined
SANITIZE ?=

comma := ,
BUILD ?= build/$(if $(SANITIZE),$(subst $(comma),-,$(SANITIZE)),dev)
NEED := scripts/need.sh
VENV := .deps/venv/bin
BUILD_PACKAGES := gcc g++ cmake ninja-build pkg-config libjpeg-dev libpng-dev libjansson-dev \
	libsleef-dev python3-dev
ENGINE := "-DSOFTACL_ONNXRUNTIME=$(CURDIR)/.deps/engine/libonnxruntime.so.1"
DEVELOPER := $(ENGINE) -DSOFTACL_DEVELOPER=ON

# $(call build,FOLDER,OPTIONS[,TARGETS[,VARIABLES]]): without targets, it builds them all.
define build
@$(4) cmake -S . -B $(1) -G Ninja --log-level=WARNING $(2) >/dev/null
cmake --build $(1) -j $(JOBS) $(if $(3),--target $(3))
endef

.PHONY: all tools dev-tools demo detect python llama perplexity dev test test-llama test-ffmpeg test-torch test-checked test-sanitized \
	test-checked-c test-threads test-clang test-neon test-avx512 fuzz check-engine test-full bench speed-page growth \
	coverage lint format install package test-packages test-old-systems clean

all: tools
	$(call build,build/release,$(ENGINE))

tools:
	@$(NEED) debian $(BUILD_PACKAGES)
	@$(NEED) engine

dev-tools: tools
	@$(NEED) debian libcmocka-dev ffmpeg libavcodec-dev

demo: tools
	@$(NEED) debian ffmpeg
	@$(NEED) python demo
	$(call build,build/release,$(ENGINE) -DSOFTACL_EXAMPLES=ON)
	@$(VENV)/python examples/prepare.py .deps/demo build/demo
	@examples/demo.sh build/release build/demo

# The Python modules alone, in build/dev/python/site-packages.
python: dev-tools
	$(call build,build/dev,$(DEVELOPER),softacl_python acl_python atc)

detect: all
	@$(NEED) python detect
	@$(NEED) detector
	@cmake --install build/release --prefix build/detect/softacl >/dev/null
	@$(VENV)/python examples/detect/reference.py .deps/detector/detector.onnx build/detect/pictures
	@cmake -S examples/detect -B build/detect -G Ninja -DCMAKE_PREFIX_PATH="$(CURDIR)/build/detect/softacl" \
		-DDETECTOR="$(CURDIR)/.deps/detector/detector.onnx" \
		-DPICTURES="$(CURDIR)/build/detect/pictures" >/dev/null
	cmake --build build/detect
	ctest --test-dir build/detect --output-on-failure
	@echo "The boxes are drawn in build/detect/landscape-boxes.jpg and portrait-boxes.jpg."

# For example: make llama WEIGHTS=Q8_0 PROMPT='Once upon a time'
WEIGHTS ?= F16
PROMPT ?= The capital of France is
export PROMPT
llama: all
	@$(NEED) python llama
	@$(VENV)/python examples/llama/convert.py .deps/llama $(WEIGHTS)
	@examples/llama/build.sh build/release 910B llama-simple
	@LD_LIBRARY_PATH=build/release/lib64 build/llama/bin/llama-simple -m .deps/llama/$(WEIGHTS).gguf \
		-n 48 -ngl 99 "$$PROMPT" 2>build/llama/log || { tail build/llama/log; exit 1; }
	@grep 'main: decoded' build/llama/log

perplexity: python
	@$(NEED) python perplexity
	@PYTHONPATH=build/dev/python/site-packages:examples $(VENV)/python -m kv_perplexity $(ARGS)

dev: dev-tools
	@$(NEED) debian zsh
	$(call build,$(BUILD),$(DEVELOPER) -DSOFTACL_SANITIZE=$(SANITIZE))

test: dev
	@$(NEED) python test demo
	@$(NEED) detector
	ctest --test-dir $(BUILD) -j $(JOBS) --output-on-failure
	scripts/pytest.sh $(BUILD) -n $(JOBS)

# The slow checks, which download real models. CI leaves them out.
test-full: test test-checked test-torch test-llama test-ffmpeg test-old-systems
	@$(VENV)/python examples/prepare.py .deps/demo build/demo
	@$(NEED) debian time
	@$(NEED) python perplexity
	SOFTACL_TEST_FULL=1 $(BUILD)/tests/test_quant_division
	scripts/pytest.sh $(BUILD) -s $(filter-out %_llama.py,$(wildcard tests/python/check_*.py))

# llama.cpp's own test suite, and its text. The back end is built in each of its variants.
test-llama: dev
	@$(NEED) python test llama
	@$(VENV)/python examples/llama/convert.py .deps/llama F16 Q8_0 Q4_0
	for variant in 310P graph 910B; do \
		examples/llama/build.sh $(BUILD) $$variant test-backend-ops || exit; done
	scripts/pytest.sh $(BUILD) -s tests/python/check_llama.py $(ARGS)

# Video with other versions of FFmpeg. Debian's program still makes and judges the clips.
test-ffmpeg: dev
	@$(NEED) python test
	for version in 4.4 6.1 '*'; do name=ffmpeg-$$(echo "$$version" | sed 's/\*/newest/'); \
		$(NEED) conda $$name "ffmpeg=$$version=gpl*" && \
		SOFTACL_AVCODEC="$(CURDIR)/.deps/conda/$$name/lib/libavcodec.so" \
		SOFTACL_TEST_FFMPEG_HEADERS="$(CURDIR)/.deps/conda/$$name/include" \
		scripts/pytest.sh $(BUILD) -n $(JOBS) tests/python/test_video_*.py || exit; done

# The Python package with PyTorch, and the perplexity example against transformers.
test-torch: python
	@$(NEED) conda torch python=3.11 pytorch-cpu=2.10 numpy pip
	@$(NEED) conda_python torch
	SOFTACL_BUILD="$(CURDIR)/build/dev" PYTHONPATH="$(CURDIR)/build/dev/python/site-packages:$(CURDIR)/examples" \
		.deps/conda/torch/bin/python -m pytest tests/torch $(ARGS)

# The same tests in checked mode, where any finding fails a test unless that is marked as making
# the mistake on purpose. Left out are those that start programs in an environment of their own.
UNCHECKED := acl_process atc bench detect command command_aipp command_limits command_run environment examples \
	fuzz_replay growth install interface lifetime mistakes whole_files
CHECKED_PYTEST = scripts/pytest.sh $(BUILD) -n $(JOBS) \
	$(foreach name,$(UNCHECKED),--ignore tests/python/test_$(name).py)
test-checked-c: dev
	SOFTACL_CHECK=warn ctest --test-dir $(BUILD) -j $(JOBS) --output-on-failure \
		-E 'kernels|division|fuzz|faults|sequences'
test-checked: test-checked-c
	@$(NEED) python test demo
	SOFTACL_CHECK=warn $(CHECKED_PYTEST)
	SOFTACL_CHECK=warn SOFTACL_RUN_MODE=device $(CHECKED_PYTEST) -m 'not misuse'

# For CI: one run of the Python tests serves ASan, UBSan and checked mode.
test-sanitized: SANITIZE = address,undefined
test-sanitized: dev
	@$(NEED) python test demo
	@$(NEED) detector
	ctest --test-dir $(BUILD) -j $(JOBS) --output-on-failure
	SOFTACL_CHECK=warn scripts/pytest.sh $(BUILD) -n $(JOBS)

# ThreadSanitizer on the tests that need no ONNX Runtime. It cannot cope with the wide address
# randomisation of recent kernels, so that is turned off.
THREAD_TESTS := test_threads test_streams test_events test_callbacks test_pool test_loans
test-threads: dev-tools
	$(call build,build/thread,$(DEVELOPER) -DSOFTACL_SANITIZE=thread,$(THREAD_TESTS))
	setarch -R ctest --test-dir build/thread -j $(JOBS) --output-on-failure \
		-R '^($(shell echo $(THREAD_TESTS) | tr ' ' '|'))$$'
	SOFTACL_CHECK=1 setarch -R build/thread/tests/test_threads

# The fuzzers' findings and atc's tests under clang's UBSan, which sees what gcc's does not, such
# as NULL + 0. A trap needs no runtime, so Python can load this build as it is.
TRAPPING := -DCMAKE_BUILD_TYPE=None \
	"-DCMAKE_C_FLAGS=-g1 -fsanitize=undefined -fsanitize-trap=all -DSA_INSTRUMENTED"
test-clang: dev-tools
	@$(NEED) debian clang
	@$(NEED) python test
	$(call build,build/trapping,$(DEVELOPER) $(TRAPPING),fuzzers atc,CC=clang)
	scripts/pytest.sh build/trapping -n $(JOBS) tests/python/test_fuzz_replay.py \
		tests/python/test_atc.py

# The kernel tests at ISAs that this CPU may lack, emulated if it does. The commands are
# built for AArch64 too, for the compiler's warnings.
ifneq ($(shell uname -m),aarch64)
CROSS := -DCMAKE_TOOLCHAIN_FILE=cmake/aarch64.cmake
endif
test-neon: tools
	@$(NEED) debian $(if $(CROSS),g++-aarch64-linux-gnu qemu-user) \
		libcmocka-dev:arm64 libjpeg-dev:arm64 libpng-dev:arm64 libjansson-dev:arm64 \
		libsleef-dev:arm64
	$(call build,build/aarch64,-DSOFTACL_DEVELOPER=ON $(CROSS),atc softacl_command kernel_tests)
	JOBS=$(JOBS) tests/emulated/neon.sh build/aarch64

test-avx512: dev-tools
	$(call build,build/dev,$(DEVELOPER),kernel_tests)
	JOBS=$(JOBS) tests/emulated/avx512.sh build/dev

# For example: make fuzz ONLY=model FUZZ_SECONDS=600
FUZZ_SECONDS ?= 60
FUZZING := -DSOFTACL_SANITIZE=address,undefined -DCMAKE_BUILD_TYPE=None \
	"-DCMAKE_C_FLAGS=-O1 -g -fsanitize=fuzzer-no-link"
fuzz: dev
	@$(NEED) debian clang libclang-rt-dev
	@$(NEED) python test
	$(call build,build/fuzz,$(DEVELOPER) $(FUZZING),fuzzers,CC=clang)
	SOFTACL_BUILD=$(BUILD) $(VENV)/python tests/fuzz/seeds.py build/fuzz/seeds
	tests/fuzz/run.sh build/fuzz $(FUZZ_SECONDS) $(ONLY)

# Holds our declarations against ONNX Runtime's header, which it downloads.
check-engine: tools
	scripts/check_engine.sh

# For example: make bench ARGS='--no-peers prefill/int8'. ARGS=--help lists the options.
bench: dev-tools
	$(call build,build/dev,$(DEVELOPER),bench)
	bench/run.sh --chart build/dev/bench/chart.png $(ARGS)

speed-page:
	@$(NEED) python charts
	$(VENV)/python -m bench.page build/dev/bench/results.json

# The table in docs/limits.md. It needs 6 GiB of memory.
growth: dev-tools
	@$(NEED) python demo
	$(call build,build/dev,$(DEVELOPER),growth)
	@$(VENV)/python examples/prepare.py .deps/demo build/demo
	@$(VENV)/python -m bench.growth build/dev/bench/growth

# Kernels for other ISAs than this CPU's are covered by test-neon and test-avx512 instead.
coverage: dev-tools
	@$(NEED) debian zsh
	@$(NEED) python test demo coverage
	$(call build,build/coverage,$(DEVELOPER) -DSOFTACL_COVERAGE=ON)
	find build/coverage -name '*.gcda' -delete
	ctest --test-dir build/coverage -j $(JOBS) --output-on-failure -E division
	scripts/pytest.sh build/coverage -n $(JOBS)
	$(VENV)/gcovr build/coverage --filter src/ -j $(JOBS) --print-summary \
		$(if $(shell grep -m1 avx512vbmi /proc/cpuinfo),,--exclude '.*_avx512.*') \
		--gcov-ignore-parse-errors all --txt build/coverage/report.txt

lint: dev
	@$(NEED) debian clang-format clang-tidy libyuv-dev libopencv-imgproc-dev \
		$(if $(CROSS),g++-aarch64-linux-gnu)
	@$(NEED) python test demo bench charts perplexity llama lint
	@$(NEED) llama
	scripts/lint.sh $(BUILD) $(FILES)

format:
	@$(NEED) debian clang-format
	@$(NEED) python lint
	scripts/sources.sh '*.c' '*.h' '*.cpp' | xargs clang-format -i
	$(VENV)/ruff format --quiet
	$(VENV)/ruff check --quiet --select I --fix

install: all
	cmake --install build/release --prefix "$(PREFIX)"

CONDA_ARCH := linux-$(subst x86_64,64,$(shell uname -m))
OLD_SYSTEM := sysroot_$(CONDA_ARCH)=2.28 libjpeg-turbo libpng zlib jansson sleef

package: all
	@$(NEED) debian dpkg-dev
	@$(NEED) python package
	@$(NEED) conda portable gcc_$(CONDA_ARCH)=12 $(OLD_SYSTEM)
	JOBS=$(JOBS) scripts/package.sh build/release .deps/conda/portable

# Installs each package outside the checkout, and runs programs against it. The library is built
# three times with the same flags, so ccache does the repeats.
test-packages:
	@$(NEED) debian ccache git
	@$(NEED) python test
	CC="$(CC)" CMAKE_C_COMPILER_LAUNCHER=ccache CCACHE_BASEDIR="$(CURDIR)" CCACHE_NOHASHDIR=1 \
		$(MAKE) package
	$(VENV)/python -m pytest tests/packages -n $(JOBS) $(ARGS)

# GCC 9, CMake 3.16 and glibc 2.28; and the packages under the oldest and the newest Python.
test-old-systems: test-packages
	@$(NEED) conda gcc9 gcc_$(CONDA_ARCH)=9 cmake=3.16 make $(OLD_SYSTEM)
	@$(NEED) conda oldest-python python=3.9 pip
	@$(NEED) conda newest-python python pip
	@$(NEED) python demo
	@$(VENV)/python examples/prepare.py .deps/demo build/demo
	$(VENV)/python -m pytest tests/packages/check_old_systems.py $(ARGS)

clean:
	rm -rf build dist
