def test_a_wrapped_series_is_asked_about_and_then_plotted_whole(ui, tmp_path):
    values = [n * n for n in range(23)]
    lines = (" ".join(map(str, values[start : start + 5])) for start in range(0, 23, 5))
    (tmp_path / "series.txt").write_text("\n".join(lines))
    ui.open(tmp_path / "series.txt")
    ui.push("One series, line after line")
    x, y = ui.points()
    assert (list(x), list(y)) == (list(range(1, 24)), values)
