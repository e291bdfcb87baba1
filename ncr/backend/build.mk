# SPDX-License-Identifier: GPL-2.0-only
#
# wolfCrypt comes from Debian's source package, or from the unpacked tree WOLFSSL_SRC.

WOLFSSL := $(B)/wolfssl
WOLFSSL_ORIGIN := $(or $(abspath $(WOLFSSL_SRC)),$(CACHE)/wolfssl/source)

KBUILD_INPUTS += $(WOLFSSL)/prepared
KBUILD_ARGS += WOLFSSL='$(abspath $(WOLFSSL))'

# A link to the tree in use, with a stamp that is renewed when that becomes another.
$(WOLFSSL).changed: FORCE
	@$(if $(WOLFSSL_SRC),,debian/depends/cached wolfssl ncr/backend/wolf/fetch >/dev/null)
	@mkdir -p $(@D)
	@[ -e $@ ] && [ "$$(readlink $(WOLFSSL).origin)" = '$(WOLFSSL_ORIGIN)' ] || \
		{ ln -sfn '$(WOLFSSL_ORIGIN)' $(WOLFSSL).origin && touch $@; }

$(WOLFSSL)/prepared: $(WOLFSSL).changed ncr/backend/wolf/prepare $(wildcard ncr/backend/wolf/mend-*)
	$(call say,GEN,$(@D))
	$(Q)ncr/backend/wolf/prepare '$(WOLFSSL_ORIGIN)' $(@D)
	@touch $@
