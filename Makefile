# The short way in; CMake and Ninja do the work.
BUILD ?= build
TESTS ?=

.PHONY: all test clean

all: $(BUILD)/build.ninja
	@ninja -C "$(BUILD)" $(TARGETS)

$(BUILD)/build.ninja:
	cmake -S . -B "$(BUILD)" -G Ninja $(CMAKE_FLAGS)

test: all
	ninja -C "$(BUILD)" unit-tests
	ctest --test-dir "$(BUILD)" --output-on-failure
	lit-22 -sv "$(BUILD)/tests/$(TESTS)"

clean:
	rm -rf "$(BUILD)"
