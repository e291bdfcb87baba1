// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <sodium.h>

#include "advertiser.h"
#include "approval.h"
#include "common/clock.h"
#include "common/report.h"
#include "door.h"
#include "zia/shared/bluetooth.h"

/* As often as the kernel changes its address. */
#define ROTATE_MS	(15 * MINUTE * 1000)
#define RETRY_MS	2000
/* bluetoothd gives out its own from 1 upwards, and every adapter has five. */
#define INSTANCE	5
#define CONNECTABLE	(1U << 0)
#define DISCOVERABLE	(1U << 1)

static int mgmt = -1;
static uint16_t index_of_adapter;
static uint8_t own_psm;
static uint64_t due;
static bool shows_pairing, shows_key, may_switch_on = true;

static bool set_switch(enum mgmt_command command, uint8_t on)
{
	struct mgmt_event reply;

	return mgmt_call(index_of_adapter, command, bytes_of(&on, sizeof(on)), &reply);
}

/* Its fixed address would give it away. Privacy can be set only while the adapter is off. */
static bool prepare_adapter(void)
{
	uint8_t privacy[1 + 16] = { true };
	struct mgmt_event reply;
	struct adapter adapter;
	bool was_on;

	if (!adapter_read(index_of_adapter, &adapter))
		return false;
	was_on = adapter.settings & SETTING_POWERED;
	randombytes_buf(privacy + 1, sizeof(privacy) - 1);
	if (!(adapter.settings & SETTING_PRIVACY) &&
	    !(set_switch(MGMT_SET_POWERED, false) &&
	      mgmt_call(index_of_adapter, MGMT_SET_PRIVACY, bytes_of(privacy, sizeof(privacy)),
			&reply)))
		return false;
	/* An adapter that its owner turns off later stays off. */
	if (!set_switch(MGMT_SET_LE, true) ||
	    ((was_on || may_switch_on) && !set_switch(MGMT_SET_POWERED, true)))
		return false;
	may_switch_on = false;
	return true;
}

static bool advertise(void)
{
	struct beacon beacon = { .psm = own_psm };
	uint8_t arguments[11 + ADVERT_SIZE];
	struct writer out = WRITER(arguments, sizeof(arguments));
	struct mgmt_event reply;

	if (!shows_pairing) {
		randombytes_buf(&beacon.nonce, sizeof(beacon.nonce));
		randombytes_buf(&beacon.tag, sizeof(beacon.tag));
	}
	if (!shows_pairing && shows_key)
		beacon_sign(&beacon, door_key());
	put_u8(&out, INSTANCE);
	put_u32(&out, CONNECTABLE | DISCOVERABLE);
	put_u32(&out, 0);	/* no duration, and no timeout */
	put_u8(&out, ADVERT_SIZE);
	put_u8(&out, 0);	/* no scan response */
	advert_format(put_space(&out, ADVERT_SIZE), &beacon);
	return prepare_adapter() &&
	       mgmt_call(index_of_adapter, MGMT_ADD_ADVERTISING, written(&out), &reply);
}

int advertiser_start(uint16_t adapter, uint8_t psm)
{
	index_of_adapter = adapter;
	own_psm = psm;
	mgmt = mgmt_open();
	if (mgmt < 0)
		die_errno("cannot use Bluetooth");
	if (!advertise() && errno == EPERM)
		die(STATUS_REFUSED, "advertising over Bluetooth needs CAP_NET_ADMIN; run the token as "
		    "root, or start it with 'sudo systemctl enable --now zia-token@USER'");
	return mgmt;
}

/* Our own calls cause events too, which are heard here. Those about settings ask for nothing. */
static bool has_lost_advert(void)
{
	struct mgmt_event event;
	bool has = false;

	while (mgmt_receive(mgmt, &event)) {
		if (event.adapter != index_of_adapter)
			continue;
		may_switch_on |= event.code == MGMT_INDEX_ADDED;
		has |= event.code == MGMT_INDEX_ADDED || event.code == MGMT_ADVERTISING_REMOVED ||
		       (event.code == MGMT_NEW_SETTINGS && !(get_u32(&event.body) & SETTING_PRIVACY));
	}
	return has;
}

void advertiser_check(void)
{
	bool pairs = approval_is_open(), has_key = door_key();

	if (mgmt < 0 || !(has_lost_advert() || now_ms() >= due || pairs != shows_pairing ||
			  has_key != shows_key))
		return;
	shows_pairing = pairs;
	shows_key = has_key;
	due = now_ms() + (advertise() ? ROTATE_MS : RETRY_MS);
}

void advertiser_renew(void)
{
	due = 0;
}

void advertiser_stop(void)
{
	if (mgmt >= 0)
		set_switch(MGMT_REMOVE_ADVERTISING, INSTANCE);
}
