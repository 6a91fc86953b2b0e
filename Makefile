# The README's commands. CMake does the work.
BUILD ?= build
JOBS ?= $(shell nproc)

.PHONY: all start test bench lint clean

all: $(BUILD)/build.ninja
	cmake --build $(BUILD) --parallel $(JOBS)

$(BUILD)/build.ninja:
	cmake -B $(BUILD) -G Ninja $(CMAKE_FLAGS)

start: $(BUILD)/build.ninja
	cmake --build $(BUILD) --parallel $(JOBS) --target tiller-command dropin example_power
	$(BUILD)/tiller devices
	$(BUILD)/examples/power auto

test: all
	ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure --no-tests=error

bench: $(BUILD)/build.ninja
	cmake --build $(BUILD) --parallel $(JOBS) --target benchmarks

lint: all
	tools/lint $(BUILD)

clean:
	rm -rf $(BUILD)
