/* The stock card is the one that was really built, and that a what-if starts from. Trust holds only for its values. */
#ifndef ARCHS_STOCK_H
#define ARCHS_STOCK_H

#include "archs/card.h"
#include "archs/config_file.h"
#include "archs/parameters.h"

#define CALIBRATED_EVIDENCE "microbenchmarks"

/* calibrate writes this after the evidence, with the sum of value_digest over the values that it measured. */
#define CHECKSUM_COMMENT "checksum %08x"

uint32_t value_digest(const struct parameter *parameter, const struct arch *arch);

/* From now on, the card as it stands is the stock one. */
void arch_make_stock(struct arch *arch);

/* Call it once a user's file is applied. `base` is the card before that. */
void stock_follow_file(struct card *card, const struct arch *base, const struct config_file *file);

/* Makes the prices that `place` gave, other than by a factor, hold for the card as it now stands. */
void stock_follow_option(struct card *card, const char *place);

/* What the card's predictions were checked against; "what-if" if any value differs from the stock card's. */
const char *card_trust(const struct card *card);

/* How well a key's value is known for this card. */
enum footing { FOOTING_OWN, FOOTING_ESTIMATE, FOOTING_FITTED, FOOTING_INHERITED };

enum footing card_footing(const struct card *card, const struct parameter *parameter);

#endif
