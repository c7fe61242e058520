/* exposure.h (untrusted): warns of what this host's root could do to a server's database. */
#pragma once

#include "serve/handover.h"

void warn_of_exposure(const struct handover *handover);
