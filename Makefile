# Convenience targets that wrap CMake and the scripts in scripts/.
BUILD ?= build
SUITE ?= default
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
MAKEFLAGS += --no-print-directory
export BASE BUILD INTO NO_INSTALL

# check_toolchain stops make if CMake or a compiler is too old. The default compilers are not
# checked once $(BUILD) is configured, because CMake then uses the cached ones.
get_compiler = $(if $(filter default,$(origin $(1))),$(shell [ -f "$(BUILD)/CMakeCache.txt" ] || echo $(2)),$($(1)))
stop_if_error = $(if $(1),$(error $(1)))
check_toolchain = $(call stop_if_error,$(shell scripts/check-toolchain.sh \
	"$(call get_compiler,CC,cc)" "$(call get_compiler,CXX,c++)"))

# $(call build,DIRECTORY,OPTIONS,TARGETS). CMAKE_GENERATOR has no effect on an existing build.
build = { [ -f "$(1)/CMakeCache.txt" ] || echo "Building into $(1)/. The first time takes about a minute." >&2; } && \
	CMAKE_GENERATOR=$${CMAKE_GENERATOR:-$$(command -v ninja >/dev/null && echo Ninja)} \
	cmake -S . -B "$(1)" -Wno-unused-cli -DCMAKE_TARGET_MESSAGES=OFF -DCMAKE_RULE_MESSAGES=OFF \
		-DCMAKE_C_FLAGS="$(CFLAGS)" -DCMAKE_CXX_FLAGS="$(CFLAGS) $(CXXFLAGS)" $(CMAKE_FLAGS) $(2) >/dev/null && \
	cmake --build "$(1)" -j $(JOBS) --target $(3) \
		$$([ -t 2 ] || [ ! -f "$(1)/build.ninja" ] || echo -- --quiet) >&2

# $(call run_tests,DIRECTORY,OPTIONS)
run_tests = ctest --test-dir "$(1)" -j $(JOBS) --output-on-failure --no-tests=error $(2)

.PHONY: all dependencies bench charts check baseline test test-all ports install package standalone validate clean

all: dependencies
	@$(check_toolchain)$(call build,$(BUILD),,tool)

dependencies:
	@$(check_toolchain)scripts/install-deps.sh tool peers

bench: all
	@"$(BUILD)/growbench" run --suite "$(SUITE)" $(ARGS)

charts: all
	@set -e; for meta in results/*/meta.json; do \
		[ -f "$$meta" ] || { echo "There is no run under results/; run make bench." >&2; exit 2; }; \
		"$(BUILD)/growbench" report "$${meta%/meta.json}" >/dev/null; \
	done

check: all
	@scripts/check.sh "$(BUILD)" $(ARGS)

baseline: all
	@"$(BUILD)/growbench" check --accept $(ARGS)

test: dependencies
	@$(check_toolchain)scripts/install-deps.sh tests
	@$(call build,$(BUILD),-DGROWBENCH_TESTS=ON,tests)
	$(call run_tests,$(BUILD),--label-exclude slow)

test-all: test
	@scripts/install-deps.sh browsers
	$(call run_tests,$(BUILD),--label-regex slow)
	@$(call build,$(BUILD)-sanitized,-DGROWBENCH_TESTS=ON -DGROWBENCH_SANITIZE=ON,tests)
	GROWBENCH_PLAIN_BUILD="$$(cd "$(BUILD)" && pwd)" $(call run_tests,$(BUILD)-sanitized)

ports:
	@scripts/install-deps.sh tool ports
	@scripts/ports.sh "$(BUILD)-ports" $(CMAKE_FLAGS)

install: all
	@$(call build,$(BUILD),,modules)
	cmake --install "$(BUILD)" --prefix "$(PREFIX)"

package: all
	@scripts/install-deps.sh package
	@$(call build,$(BUILD),,modules)
	cd "$(BUILD)" && cpack

standalone: all
	@$(call build,$(BUILD),,append-benchmark api-benchmark application-benchmark)
	@"$(BUILD)/append-benchmark" && "$(BUILD)/api-benchmark" && echo && python3 -B scripts/compare_containers.py "$(BUILD)"

validate: all
	@scripts/install-deps.sh validate
	@$(call build,$(BUILD),,application-benchmark)
	@python3 -B scripts/validate/validate.py --build "$(BUILD)" $(ARGS)

clean:
	rm -rf "$(BUILD)" "$(BUILD)-sanitized" "$(BUILD)-ports"
