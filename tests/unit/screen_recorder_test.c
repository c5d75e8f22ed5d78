#include "screen_rig.h"

#include "ssdtop/base/text.h"
#include "ssdtop/record/recording.h"

#include <criterion/criterion.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>

Test(screen_recorder, a_recording_at_its_limit_goes_on_in_a_new_file)
{
	struct screen_rig rig;
	struct sample sample = sample_unknown(NULL);
	struct screen_recorder screen_recorder = { 0 };
	struct text_stream said;
	size_t size;
	glob_t files;

	screen_rig_start(&rig, 1);
	screen_recorder_start(&screen_recorder, rig.machine, 1);
	sample.interval_s = 1;
	for (int i = 0; i < 2; i++) {
		sample.unix_time_s = sample.time_s = 1 + i * (double)RECORDING_MAX_INTERVALS;
		screen_recorder_add(&screen_recorder, rig.machine, &sample);
	}
	cr_assert(screen_recorder.recording && screen_recorder.finishing);
	screen_recorder_close(&screen_recorder, text_stream_open(&said));
	free(text_stream_close(&said, &size));
	cr_assert_eq(glob(arena_printf(rig.arena, "%s/ssdtop/recordings/*", rig.state_dir), 0, NULL,
			  &files),
		     0);
	cr_expect_eq(files.gl_pathc, 2);
	globfree(&files);
	screen_rig_stop(&rig);
}

Test(screen_recorder, a_save_holds_the_history_as_it_was_at_the_key)
{
	struct screen_rig rig;
	struct text_stream said;
	const struct sample *sample;
	struct error err;
	size_t size, sample_count = 0, event_count = 0;
	glob_t files;

	screen_rig_start(&rig, 8);
	screen_rig_watch(&rig);

	size_t logged_count = app_event_count(&rig.app);

	screen_rig_press(&rig, 'W');
	for (int tick = 1; tick <= 100; tick++)
		app_add_sample(&rig.app, rig.sample_at(&rig, rig.live_ticks + tick));
	screen_recorder_close(&rig.app.screen_recorder, text_stream_open(&said));

	char *text = text_stream_close(&said, &size);

	cr_expect(strstr(text, "Saved as"), "%s", text);
	free(text);
	cr_assert_eq(glob(arena_printf(rig.arena, "%s/ssdtop/recordings/*", rig.state_dir), 0, NULL,
			  &files),
		     0);
	rig.recording = recording_open(files.gl_pathv[0], &err);
	cr_assert(rig.recording, "%s", err.text);
	while (recording_next(rig.recording, &sample, &err) > 0) {
		sample_count++;
		event_count += sample->ended.count + sample->ongoing.count;
	}
	cr_expect_null(recording_error(rig.recording));
	cr_expect_eq(sample_count, (size_t)rig.live_ticks);
	cr_expect_eq(event_count, logged_count);
	globfree(&files);
	screen_rig_stop(&rig);
}
