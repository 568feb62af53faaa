# The short way in; CMake and Ninja do the work.
#
#   make            build into $(BUILD)/bin
#   make demo       install missing packages, build, and run the examples
#   make test       install missing packages, build, and run the tests (TESTS=driver runs a part)
#   make test-gpu   run the tests' programs on a GPU, or with PACK=DIR pack them for another machine
#   make bench      time the workloads (BENCH=gpu, cpu, compile or growth)
#   make lint       check C, C++ and Python (FILES=src/kernel checks a part); `make format` lays them out
#   make install    copy into $(DESTDIR)$(PREFIX)
#   make package    make a Debian package in $(BUILD)
BUILD ?= build
PREFIX ?= /usr/local
BENCH ?= gpu

.PHONY: all demo test test-gpu bench lint format install package clean

all: $(BUILD)/build.ninja
	@ninja -C "$(BUILD)" $(TARGETS)

$(BUILD)/build.ninja:
	@cmake -S . -B "$(BUILD)" -G Ninja $(CMAKE_FLAGS) || { scripts/packages list build; exit 1; }

demo:
	@scripts/packages install build
	@$(MAKE) --no-print-directory all
	@scripts/demo "$(BUILD)/bin"

test:
	@scripts/packages install build test
	@$(MAKE) --no-print-directory all TARGETS="all unit-tests"
	cmake --build "$(BUILD)" --target check-units
	LIT_FILTER=":: $(TESTS)" cmake --build "$(BUILD)" --target check-programs

test-gpu:
	@$(if $(PACK),,tests/gpu/replay --probe)
	@scripts/packages install build test
	@$(MAKE) --no-print-directory all TARGETS="all unit-tests"
	tests/gpu/pack "$(BUILD)" "$(or $(PACK),$(BUILD)/pack)" --tests "$(TESTS)" $(if $(filter no,$(MANAGED)),--no-managed)
	$(if $(PACK),,"$(BUILD)/pack/replay")

bench: all
	$(if $(filter growth,$(BENCH)),bench/growth,bench/run $(BENCH)) --bin "$(BUILD)/bin"

lint:
	@scripts/packages install build test lint
	@scripts/packages linters "$(BUILD)/linters"
	@$(MAKE) --no-print-directory all
	@scripts/lint check "$(BUILD)" $(FILES)

format:
	@scripts/packages install lint
	@scripts/packages linters "$(BUILD)/linters"
	@scripts/lint format "$(BUILD)" $(FILES)

install: all
	cmake --install "$(BUILD)" --prefix "$(PREFIX)"

package: all
	cmake --build "$(BUILD)" --target package

clean:
	rm -rf "$(BUILD)"
