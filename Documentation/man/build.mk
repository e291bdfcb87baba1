# SPDX-License-Identifier: GPL-2.0-or-later
#
# NAME.N.md gives the page NAME.N. A program's page takes its commands and options from its --help.

MAN := $(B)/Documentation/man
MAN_PAGES := $(patsubst %.md,$(B)/%,$(wildcard Documentation/man/*.md))
MAN_DATE = $(shell date -u +%F -d "$$(sed -n '/^ -- /{s/.*>  //p;q}' debian/changelog)")

TARGETS += $(MAN_PAGES)
INSTALLS += install-man

$(MAN)/ncrtool.1: $(NCRTOOL)
$(MAN)/netauth.1: $(NETAUTH)
$(MAN)/zia.1: $(ZIA_TOOL)
$(MAN)/zia-attest.8: $(ZIA_AGENT)
$(MAN)/zia-fido2.8: $(ZIA_FIDO2)
$(MAN)/zia-link.8: $(ZIA_LINK)
$(MAN)/zia-token.1: $(ZIA_TOKEN)

$(MAN_PAGES): $(B)/%: %.md Documentation/man/make-page.py debian/changelog
	$(call say,MAN)
	@mkdir -p $(@D)
	$(Q)LD_LIBRARY_PATH=$(dir $(LIBNCR))$${LD_LIBRARY_PATH:+:$$LD_LIBRARY_PATH} \
		EMULATOR='$(EMULATOR)' $(PYTHON) -B Documentation/man/make-page.py $< $(VERSION) $(MAN_DATE) \
		$(filter $(B)/%,$^) >$@

install-man:
	$(Q)for page in $(MAN_PAGES); do \
		install -D -m 644 -t '$(DESTDIR)$(MANDIR)'"/man$${page##*.}" $$page || exit; done
