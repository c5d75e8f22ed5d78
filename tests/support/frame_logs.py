"""Frame logs as MangoHud writes them."""
import os
import time
from pathlib import Path

SYSTEM = ("os,cpu,gpu,ram,kernel,driver,cpuscheduler\n"
          "Arch Linux,AMD Ryzen 7 5800X,Advanced Micro Devices, Inc. Navi 21,32768000,6.9.1,,\n")
COLUMNS = {
    "0.6.8": "cpu_load,gpu_load,cpu_temp,gpu_temp,gpu_core_clock,gpu_mem_clock,gpu_vram_used,"
             "gpu_power,ram_used",
    "0.8": "cpu_load,cpu_power,gpu_load,cpu_temp,gpu_temp,gpu_core_clock,gpu_mem_clock,"
           "gpu_vram_used,gpu_power,ram_used,swap_used,process_rss,cpu_mhz"}
LEAD_S = 0.02


def frame_log_text(frames_ms, version="0.8", lead_s=LEAD_S):
    """One more row comes first, `lead_s` after logging began: the frames start where it ends."""
    others = ",".join("42" for _ in COLUMNS[version].split(","))
    rows, elapsed_ns = [], 0
    for frame_ms in [lead_s * 1000, *frames_ms]:
        elapsed_ns += round(frame_ms * 1e6)
        frametime = int(frame_ms * 1000) if version == "0.6.8" else f"{frame_ms:g}"
        rows.append(f"{1000 / frame_ms:g},{frametime},{others},{elapsed_ns}\n")
    return f"{SYSTEM}fps,frametime,{COLUMNS[version]},elapsed\n" + "".join(rows)


def write_frame_log(folder, started_unix_s, frames_ms, version="0.8", program="game",
                    lead_s=LEAD_S):
    """The first of `frames_ms` starts at `started_unix_s`. Returns the log's path.

    0.6.8 names a log by its end and 0.8 by its start, in local time. The mtime is its end.
    """
    ended_unix_s = started_unix_s + sum(frames_ms) / 1000
    named = time.localtime(ended_unix_s if version == "0.6.8" else started_unix_s - lead_s)
    path = Path(folder) / f"{program}_{time.strftime('%Y-%m-%d_%H-%M-%S', named)}.csv"
    path.write_text(frame_log_text(frames_ms, version, lead_s))
    os.utime(path, (ended_unix_s, ended_unix_s))
    return path
