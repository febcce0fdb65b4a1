import numpy as np
import pytest


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The working folder, with a few tables in it."""
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(1)
    t = np.linspace(0.5, 9.5, 60)
    z, noise = random.uniform(1, 2, 60), random.normal(0, 0.1, (3, 60))
    wave, group = 3 + np.sin(t) + noise[0], np.array(["wt", "ko"] * 30)
    rate = np.where(group == "wt", 8, 5) * t / (2 + t) + noise[1]

    def write(name, heading, *columns, separator=","):
        lines = (separator.join(map(str, row)) for row in zip(*columns, strict=True))
        (tmp_path / name).write_text("\n".join([heading, *lines]) + "\n", encoding="utf-8")

    write("lab.csv", "t,level,rate,z,sd,kind", t, wave, rate, z, z / 10, group)
    write("more.csv", "t,level,rate,z,sd,kind", t + 0.05, wave + noise[2], rate + noise[2], z, z / 10, group)
    write("-it's odd.csv", "-dose $HOME\t<b>=1+1</b> 'a' !\tv\tv\t<r>&</r>", t, wave, rate, z, wave, separator="\t")
    times = np.datetime64("2024-03-01T06:30") + np.arange(60) * np.timedelta64(7, "h")
    write("dated.csv", "when,level", [str(each).replace("T", " ") for each in times], wave)
    write("old.csv", "when,level", np.datetime64("1850-03-01") + np.arange(60) * np.timedelta64(400, "D"), wave)
    days = [f"{1 + k % 12}/{1 + k // 12}/2024" for k in range(60)]
    write("local.txt", "day;level", days, [f"{each:.3f}".replace(".", ",") for each in wave[:59]] + [77], separator=";")
    return tmp_path
