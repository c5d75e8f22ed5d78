# Fuzzing: `make fuzz`, or `make fuzz FUZZ=tree FUZZ_S=60`. It has a build of its own, by clang.

FUZZ ?= $(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*_fuzz.c))
FUZZ_S ?= 600
FUZZ_BUILD := $(BUILD)/fuzz
GROUPS_fuzz := fuzz

.PHONY: fuzz fuzz-build $(FUZZ:%=fuzz-%)

fuzz: $(FUZZ:%=fuzz-%)

$(FUZZ:%=fuzz-%): fuzz-%: fuzz-build
	tests/fuzz/run --seconds $(FUZZ_S) $(FUZZ_BUILD)/$*-fuzzer

fuzz-build: need-fuzz
	@$(MAKE) BUILD=$(FUZZ_BUILD) CC=$(call quoted,$(CLANG)) BPF=0 \
		CFLAGS='-O1 -g -fsanitize=fuzzer-no-link' SANITIZE=address,undefined,float-cast-overflow \
		$(FUZZ:%=$(FUZZ_BUILD)/%-fuzzer)

# tests/fuzz/private_root.c and sysfs_fuzz.c stand in for these.
WRAPPED := open64 fopen64 opendir stat64 readlink realpath
$(BUILD)/sysfs-fuzzer: WRAPPED += probe_list_devices probe_pci_names udev_device_new_from_syspath \
	mnt_table_parse_file mnt_new_table_from_file ioctl

$(patsubst %,$(BUILD)/%-fuzzer,capture tree remembered result recording): $(BUILD)/tests/fuzz/json_mutator.o
$(patsubst %,$(BUILD)/%-fuzzer,counters frame_log iolog sysfs): $(BUILD)/tests/fuzz/number_mutator.o

# From an archive a fuzzer takes only what it calls, and has fewer counters to clear for each input.
$(BUILD)/fuzzed.a: $(filter $(BUILD)/src/%,$(OBJECTS)) $(BUILD)/link-command
	$(call step,AR)rm -f $@ && $(AR) rcsT $@ $(filter %.o,$^)

$(BUILD)/%-fuzzer: $(addprefix $(BUILD)/tests/fuzz/,%_fuzz.o fuzz.o private_root.o) $(BUILD)/fuzzed.a
	$(call step,LINK)$(LINK) -fsanitize=fuzzer $(WRAPPED:%=-Wl,--wrap=%) -o $@ \
		$(filter %.o,$^) $(filter %.a,$^) $(LIBRARIES)

FUZZ_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/fuzz/*.c))
$(filter-out %_fuzz.o,$(FUZZ_OBJECTS)): OWN_CFLAGS = -fno-sanitize=fuzzer-no-link
.SECONDARY: $(FUZZ_OBJECTS)
-include $(FUZZ_OBJECTS:.o=.d)
