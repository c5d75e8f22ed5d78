"""The replay of a game: its verdict, frame time, and the keys that go through its stutters."""
from support.recordings import SAMPLE, played_game, summary_of
from support.terminal import Terminal

SMALL = (80, 24)


def words(text):
    return " ".join(text.split())


def test_a_small_screen_opens_on_the_whole_verdict_and_the_drive_to_blame(tmp_path):
    file = played_game(tmp_path / "game")
    game = summary_of(file)["game"]
    with Terminal("replay", file, size=SMALL) as terminal:
        screen = terminal.wait_for("frame time 180 ms", "nvme1n1 latency", "peak 150 ms", "of 9")
        assert f"{game['text']} {game['advice']}" in words(screen)
        assert screen.index("frame time") < screen.index("nvme1n1 latency")


def test_keys_go_through_the_stutters_and_select_their_drive(tmp_path):
    with Terminal("replay", played_game(tmp_path / "game")) as terminal:
        terminal.wait_for("s S stutters")
        terminal.keys("<", "Home", "Down")
        terminal.wait_for("nvme0n1 latency", "4 stalls")
        terminal.keys("s")
        terminal.wait_for("○ 1 of 9  100 ms frame, not the drive")
        terminal.keys("s")
        terminal.wait_for("● 2 of 9  180 ms frame, nvme1n1", "nvme1n1 latency")
        terminal.keys("s")
        terminal.wait_for("? 3 of 9  140 ms frame, cause unknown")
        terminal.keys("L", "S")
        terminal.wait_for("3 of 9")
        terminal.keys("S", "S", "S")
        terminal.wait_for("1 of 9")
        terminal.keys("]")
        terminal.wait_for("stalled 150 ms, during a TRIM of 2 GB")
        terminal.keys("6", ">", "S")
        terminal.wait_for("9 of 9", "frame time")


def test_a_click_on_a_mark_describes_its_stutter(tmp_path):
    with Terminal("replay", played_game(tmp_path / "game")) as terminal:
        lines = terminal.wait_for("frame time", "of 9").splitlines()
        top = next(y for y, line in enumerate(lines) if "frame time" in line)
        y = next(y for y in range(top + 1, len(lines)) if "?" in lines[y])
        terminal.mouse(lines[y].index("?"), y)
        terminal.wait_for("3 of 9")


def test_causes_differ_in_ascii_without_colour(tmp_path):
    with Terminal("replay", played_game(tmp_path / "game"), "--ascii", size=SMALL,
                  env={"NO_COLOR": "1"}) as terminal:
        screen = terminal.wait_for("D the drive", "n not the drive", "? unknown", "of 9")
        plot = screen[screen.index("? unknown") + 1:screen.index("nvme1n1 latency")]
        plot = plot.split("\n", 1)[1]
        assert screen.isascii() and [plot.count(mark) for mark in "Dn?"] == [4, 4, 1]
        assert screen.count("?") == 3  # the mark, its key, and the help


def test_without_frames_the_waits_are_drawn(tmp_path):
    with Terminal("replay", played_game(tmp_path / "game", has_frames=False)) as terminal:
        screen = terminal.wait_for("main thread's waits (no frame log)", "ms wait, nvme1n1")
        assert "frame time" not in screen


def test_an_hour_opens_whole_and_a_jump_zooms_in(tmp_path):
    with Terminal("replay", played_game(tmp_path / "game", rounds=300)) as terminal:
        assert "stall 150 ms" not in terminal.wait_for("-30 min", "of 601")
        terminal.keys(">", "S")
        terminal.wait_for("601 of 601", "-20 s", "peak 150 ms", "stall 150 ms")


def test_any_size_draws(tmp_path):
    with Terminal("replay", played_game(tmp_path / "game", name="\x1b[2J" * 20)) as terminal:
        for size in (20, 6), (16, 40), (40, 14), (60, 18), (250, 70), (120, 40):
            terminal.resize(*size)
            terminal.keys("s", "-", "g")
            terminal.wait_for("REPLAY")
        terminal.wait_for("frame time", "of 9")


def test_a_recording_without_a_game_has_none_of_it():
    with Terminal("replay", SAMPLE) as terminal:
        screen = terminal.wait_for("REPLAY", "latency (means)")
        assert "stutter" not in screen and "frame time" not in screen
