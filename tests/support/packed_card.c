// An ALSA plug-in that stands in for a USB sound card: one channel, 96 kHz only, and packed 24-bit samples.
// With `also_16_bits true` it has those too. Each captured sample is its frame's number, so a reader that is too
// slow sees what it has lost. What is played goes to the file `played` in the home folder.

#define PIC
#include <alsa/asoundlib.h>
#include <alsa/pcm_external.h>
#include <sys/timerfd.h>

#define RATE 96000

typedef struct {
  snd_pcm_ioplug_t io;
  // The card's frame at the last start, and the frames read since.
  long long first, taken;
} card_t;

static long long frame_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (long long)now.tv_sec * RATE + (long long)now.tv_nsec * RATE / 1000000000;
}

static int start(snd_pcm_ioplug_t *io) {
  card_t *card = io->private_data;
  card->first = frame_now();
  card->taken = 0;
  return 0;
}

static int stop(snd_pcm_ioplug_t *io) { return 0; }

static snd_pcm_sframes_t pointer(snd_pcm_ioplug_t *io) {
  card_t *card = io->private_data;
  if (io->state != SND_PCM_STATE_RUNNING) return 0;
  long long captured = frame_now() - card->first;
  if (io->stream == SND_PCM_STREAM_PLAYBACK) {
    long long most = io->hw_ptr + io->period_size < io->appl_ptr ? io->hw_ptr + io->period_size : io->appl_ptr;
    return (captured < most ? captured : most) % io->buffer_size;
  }
  return captured - card->taken >= (long long)io->buffer_size ? -EPIPE : captured % io->buffer_size;
}

static snd_pcm_sframes_t transfer(snd_pcm_ioplug_t *io, const snd_pcm_channel_area_t *areas,
                                  snd_pcm_uframes_t offset, snd_pcm_uframes_t size) {
  card_t *card = io->private_data;
  int bytes = areas->step / 8;
  unsigned char *out = (unsigned char *)areas->addr + offset * bytes;
  if (io->stream == SND_PCM_STREAM_PLAYBACK) {
    char name[4096];
    snprintf(name, sizeof name, "%s/played", getenv("HOME"));
    FILE *played = fopen(name, "a");
    fwrite(out, bytes, size, played);
    fclose(played);
    return size;
  }
  // ALSA may ask for the same frames twice, so the count follows its own position.
  card->taken = io->appl_ptr;
  for (snd_pcm_uframes_t n = 0; n < size; n++) {
    int sample = (card->first + card->taken + n) % (1 << 23);
    for (int byte = 3 - bytes; byte < 3; byte++) *out++ = sample >> (8 * byte);
  }
  card->taken += size;
  return size;
}

static int poll_revents(snd_pcm_ioplug_t *io, struct pollfd *fds, unsigned int count, unsigned short *revents) {
  unsigned long long ticks;
  *revents = read(io->poll_fd, &ticks, sizeof ticks) <= 0 ? 0 : io->stream == SND_PCM_STREAM_PLAYBACK ? POLLOUT : POLLIN;
  return 0;
}

static int close_card(snd_pcm_ioplug_t *io) {
  close(io->poll_fd);
  free(io->private_data);
  return 0;
}

static const snd_pcm_ioplug_callback_t callbacks = {
    .start = start, .stop = stop, .pointer = pointer, .transfer = transfer,
    .poll_revents = poll_revents, .close = close_card,
};

SND_PCM_PLUGIN_DEFINE_FUNC(packed_card) {
  card_t *card = calloc(1, sizeof *card);
  struct itimerspec every_2_ms = {{0, 2000000}, {0, 2000000}};
  card->io = (snd_pcm_ioplug_t){
      .version = SND_PCM_IOPLUG_VERSION, .name = "Packed card", .flags = SND_PCM_IOPLUG_FLAG_MONOTONIC,
      .poll_fd = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK), .poll_events = POLLIN,
      .callback = &callbacks, .private_data = card,
  };
  timerfd_settime(card->io.poll_fd, 0, &every_2_ms, NULL);
  int error = snd_pcm_ioplug_create(&card->io, name, stream, mode);
  if (error < 0) return error;

  snd_config_t *option;
  int has_16_bits = snd_config_search(conf, "also_16_bits", &option) == 0 && snd_config_get_bool(option) > 0;
  unsigned int formats[] = {SND_PCM_FORMAT_S24_3LE, SND_PCM_FORMAT_S16_LE};
  unsigned int accesses[] = {SND_PCM_ACCESS_RW_INTERLEAVED, SND_PCM_ACCESS_MMAP_INTERLEAVED};
  snd_pcm_ioplug_set_param_list(&card->io, SND_PCM_IOPLUG_HW_ACCESS, 2, accesses);
  snd_pcm_ioplug_set_param_list(&card->io, SND_PCM_IOPLUG_HW_FORMAT, 1 + has_16_bits, formats);
  snd_pcm_ioplug_set_param_minmax(&card->io, SND_PCM_IOPLUG_HW_CHANNELS, 1, 1);
  snd_pcm_ioplug_set_param_minmax(&card->io, SND_PCM_IOPLUG_HW_RATE, RATE, RATE);
  snd_pcm_ioplug_set_param_minmax(&card->io, SND_PCM_IOPLUG_HW_PERIOD_BYTES, 192, 1 << 18);
  snd_pcm_ioplug_set_param_minmax(&card->io, SND_PCM_IOPLUG_HW_PERIODS, 2, 32);
  *pcmp = card->io.pcm;
  return 0;
}

SND_PCM_PLUGIN_SYMBOL(packed_card);
