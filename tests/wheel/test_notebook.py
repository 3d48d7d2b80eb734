import nbformat
from nbclient import NotebookClient


def outputs(*sources, **settings):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources])
    return [cell.outputs for cell in NotebookClient(notebook, allow_errors=True, **settings).execute().cells]


def test_results_show_themselves_and_a_cell_runs_in_the_sandbox(folder):
    _, [ran], [value], [shown], [wrote], [refused] = outputs(
        "%load_ext partex",
        "%%partex --given 'limits = {41}'\nprint(max(limits) + 1, name.title())",
        "_.prefixes[0].stdout[:2]",
        "import partex\npartex.check('shop')",
        "%%partex exec\nprint(open('made.txt', 'w').write('abc'))",
        "%%partex\nx = = 1",
    )
    assert "Covered" in ran.data["text/html"] and "limits = {41}" in ran.data["text/plain"]
    assert value.data["text/plain"] == "'42'"
    assert "ZeroDivisionError" in shown.data["text/html"]
    assert wrote.data["text/plain"] == "3" and not (folder / "made.txt").exists()
    assert "not valid Python" in refused.text


def test_the_kernel_can_be_interrupted():
    *_, [after] = cells = outputs(
        "import partex",
        "%%partex exec --fuel 1000000000000000 --timeout 3600\nwhile True: pass",
        "partex.exec('print(7)')",
        timeout_func=lambda cell: 2 if "while" in cell.source else 120,
        interrupt_on_timeout=True,
    )
    assert cells[1][0].ename == "KeyboardInterrupt"
    assert after.data["text/plain"] == "7"
