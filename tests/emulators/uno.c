/* Runs an ATmega328P image under simavr, paced to the wall clock. Usage: uno IMAGE.bin
 *
 * In, two bytes a command:  d BYTE  to the UART      s OPEN   the stop contact
 *                           b US    open it briefly  r FRAMES reset, and stay deaf that long
 *                           ? 0     tell the time
 * Out, a line an event:     tx BYTE | pulse CHANNEL RISE WIDTH | now TIME | booted   (in cycles)
 */
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "avr_extint.h"
#include "avr_ioport.h"
#include "avr_uart.h"
#include "sim_avr.h"

#define HERTZ 16000000
#define SLICE (HERTZ / 1000)
#define CHANNELS 6
/* Racing to make up a longer stall would look to the firmware like a silent host. */
#define MOST_CATCH_UP 0.05

static const struct { char port; int bit; } PINS[CHANNELS] = {
  {'B', 3}, {'B', 2}, {'B', 1}, {'D', 6}, {'D', 5}, {'D', 3}
};

static avr_t *avr;
static unsigned long long rises[CHANNELS], deaf_until;
static bool stop_open, uart_full;
static uint8_t inbox[1 << 16];
static uint16_t inbox_head, inbox_tail;

static double wall_clock(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec + now.tv_nsec * 1e-9;
}

static avr_irq_t *uart(int irq) { return avr_io_getirq(avr, AVR_IOCTL_UART_GETIRQ('0'), irq); }
static avr_irq_t *pin(char port, int bit) { return avr_io_getirq(avr, AVR_IOCTL_IOPORT_GETIRQ(port), bit); }

static void on_pin(avr_irq_t *irq, uint32_t level, void *param) {
  long channel = (long)param;
  if (level & 1) {
    if (!rises[channel]) rises[channel] = avr->cycle;
  } else if (rises[channel]) {
    printf("pulse %ld %llu %llu\n", channel, rises[channel], avr->cycle - rises[channel]);
    rises[channel] = 0;
  }
}

static void on_tx(avr_irq_t *irq, uint32_t byte, void *param) { printf("tx %u\n", byte & 0xFF); }
static void on_flow(avr_irq_t *irq, uint32_t value, void *full) { if (value) uart_full = full; }
static void never_sleep(avr_t *avr, avr_cycle_count_t cycles) {}

/* A sleeping core jumps to its next timer, and this keeps the jump short. */
static avr_cycle_count_t each_slice(avr_t *avr, avr_cycle_count_t when, void *param) {
  return when + SLICE / 4;
}

static void drive_stop(bool open) {
  avr_ioport_external_t external = {.name = 'D', .mask = 1 << 2, .value = open << 2};
  avr_ioctl(avr, AVR_IOCTL_IOPORT_SET_EXTERNAL('D'), &external);
  avr_raise_irq(pin('D', 2), open);
}

static avr_cycle_count_t end_blip(avr_t *avr, avr_cycle_count_t when, void *param) {
  drive_stop(stop_open);
  return 0;
}

static void boot(void) {
  avr_cycle_count_t cycle = avr->cycle;
  avr_reset(avr);
  avr->cycle = cycle;
  uint32_t flags = 0;
  avr_ioctl(avr, AVR_IOCTL_UART_SET_FLAGS('0'), &flags);
  for (int line = 0; line < 2; line++) avr_extint_set_strict_lvl_trig(avr, line, 0);
  avr_cycle_timer_register(avr, SLICE, each_slice, NULL);
  /* A reset clears the pin register, and simavr passes on only changes of level. */
  drive_stop(!stop_open);
  drive_stop(stop_open);
  /* A pulse that the reset cut is not measured. */
  for (int channel = 0; channel < CHANNELS; channel++) {
    rises[channel] = 0;
    avr_raise_irq(pin(PINS[channel].port, PINS[channel].bit), 0);
  }
  inbox_head = inbox_tail;
  uart_full = false;
  deaf_until = 0;
  puts("booted");
}

static void obey(uint8_t command, uint8_t value) {
  switch (command) {
    case 'd': inbox[inbox_tail++] = value; break;
    case 's': drive_stop(stop_open = value); break;
    case 'b': drive_stop(true); avr_cycle_timer_register_usec(avr, value, end_blip, NULL); break;
    case 'r': deaf_until = avr->cycle + 1 + value * 20ULL * SLICE; break;
    case '?': printf("now %llu\n", (unsigned long long)avr->cycle); break;
  }
}

static void run_slice(void) {
  avr_cycle_count_t end = avr->cycle + SLICE;
  if (deaf_until) {
    avr->cycle = end;
    if (end >= deaf_until) boot();
    return;
  }
  while (!uart_full && inbox_head != inbox_tail) avr_raise_irq(uart(UART_IRQ_INPUT), inbox[inbox_head++]);
  while (avr->cycle < end)
    if (avr_run(avr) >= cpu_Done) exit(1);
}

int main(int argc, char **argv) {
  FILE *image = argc == 2 ? fopen(argv[1], "rb") : NULL;
  if (!image) return 2;
  avr = avr_make_mcu_by_name("atmega328p");
  avr_init(avr);
  avr->frequency = HERTZ;
  avr->sleep = never_sleep;
  avr->codeend = fread(avr->flash, 1, avr->flashend + 1, image);
  for (long channel = 0; channel < CHANNELS; channel++)
    avr_irq_register_notify(pin(PINS[channel].port, PINS[channel].bit), on_pin, (void *)channel);
  avr_irq_register_notify(uart(UART_IRQ_OUTPUT), on_tx, NULL);
  avr_irq_register_notify(uart(UART_IRQ_OUT_XON), on_flow, NULL);
  avr_irq_register_notify(uart(UART_IRQ_OUT_XOFF), on_flow, avr);
  boot();

  fcntl(STDIN_FILENO, F_SETFL, O_NONBLOCK);
  for (double origin = wall_clock();;) {
    uint8_t commands[4096];
    ssize_t length = read(STDIN_FILENO, commands, sizeof commands);
    if (length == 0) return 0;
    for (ssize_t at = 0; at + 1 < length; at += 2) obey(commands[at], commands[at + 1]);
    run_slice();
    fflush(stdout);
    double early = origin + avr->cycle / (double)HERTZ - wall_clock();
    if (early > 0) usleep(early * 1e6);
    else if (early < -MOST_CATCH_UP) origin -= early + MOST_CATCH_UP;
  }
}
