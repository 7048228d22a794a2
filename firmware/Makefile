# `make test` needs a C++ compiler. It names what it skips for want of more; with NO_SKIPS=1 it fails.
# The link needs ROS, so pytest covers it. PlatformIO builds the board's image, in teensy/.
ARM := arm-none-eabi-
QEMU := qemu-system-arm
FLAGS := -std=c++17 -fno-exceptions -fno-rtti -Werror -Wall -Wextra -Wpedantic -Wshadow \
	-Wconversion -Wdouble-promotion
SANITIZERS := -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all \
	-D_GLIBCXX_ASSERTIONS
CORTEX_M7 := -mcpu=cortex-m7 -mthumb -mfloat-abi=hard -mfpu=fpv5-d16 -fno-threadsafe-statics -Wno-psabi
SOURCES := $(wildcard core/* models/* test/*) Makefile
TESTS := $(addprefix -include ,$(sort $(wildcard test/*_test.hpp))) test/main.cpp

# Tried, not looked for, since a compiler can be installed without its libraries.
builds = $(shell out=$$(mktemp); printf '%b' '\043include <array>\nint main() {}' \
	| { $(1) -x c++ - -o $$out && $(2) $$out; } > /dev/null 2>&1 && echo yes; rm -f $$out)
HAS_SANITIZERS := $(call builds,$(CXX) $(SANITIZERS),)
HAS_ARM := $(call builds,$(ARM)g++ $(CORTEX_M7) --specs=rdimon.specs,test -s)
HAS_QEMU := $(shell command -v $(QEMU))
skip = echo "Skipped: $(1). To get it: apt-get install $(2)"; skipped=yes;

.PHONY: test skipped host cortex-m7 no-heap format clean

test: host $(if $(HAS_ARM),no-heap $(if $(HAS_QEMU),cortex-m7))
	@$(MAKE) --no-print-directory skipped

skipped:
	@$(if $(HAS_SANITIZERS),,$(call skip,the firmware under sanitizers,g++ (or libclang-rt-dev for clang))) \
	$(if $(HAS_ARM),,$(call skip,the firmware as Cortex-M7 code,gcc-arm-none-eabi libstdc++-arm-none-eabi-newlib)) \
	$(if $(HAS_QEMU),,$(call skip,the firmware in QEMU,qemu-system-arm)) \
	test -z "$(NO_SKIPS)" || test -z "$$skipped"

host: build/$(if $(HAS_SANITIZERS),tests,tests-plain)
	$<

cortex-m7: build/tests.elf
	timeout 300 $(QEMU) -machine mps2-an500 -nographic -semihosting -monitor none \
		-serial none -kernel $<

no-heap: build/core.o
	$(ARM)size $<
	! $(ARM)nm --undefined-only --demangle $< | grep -E 'alloc|free|operator (new|delete)|throw'

format:
	clang-format -i core/* link/* models/* sil/* teensy/src/* test/*.?pp

clean:
	rm -rf build

build/tests: $(SOURCES) | build
	$(CXX) $(FLAGS) -Og -g1 $(SANITIZERS) $(TESTS) -o $@

build/tests-plain: $(SOURCES) | build
	$(CXX) $(FLAGS) -Og -g1 -D_GLIBCXX_ASSERTIONS $(TESTS) -o $@

build/tests.elf: $(SOURCES) | build
	$(ARM)g++ $(FLAGS) -O2 $(CORTEX_M7) -c $(TESTS) -o build/tests.o
	$(ARM)g++ $(FLAGS) -O2 $(CORTEX_M7) --specs=rdimon.specs build/tests.o test/cortex_m7.cpp \
		-Wl,--section-start=.vectors=0,--defsym=__stack=0x20400000 -o $@

build/core.o: $(SOURCES) | build
	$(ARM)g++ $(FLAGS) -O2 $(CORTEX_M7) -c test/core_alone.cpp -o $@

build:
	mkdir $@
