"""Word and LaTeX files as the pages that they print."""

import shutil
import subprocess


def pages_of(pdf):
    """The text of each, laid out as it is printed."""
    return subprocess.check_output(["pdftotext", "-layout", pdf, "-"]).decode().split("\f")[:-1]


def word_pages(need, path):
    need(shutil.which("soffice") and shutil.which("pdftotext"), "LibreOffice and poppler")
    profile = f"-env:UserInstallation={(path.parent / 'profile').as_uri()}"
    convert = ["soffice", profile, "--headless", "--convert-to", "pdf", "--outdir", path.parent, path]
    subprocess.run(convert, capture_output=True, check=True)
    return pages_of(path.with_suffix(".pdf"))


def latex_pages(need, path):
    """In a plain article, with the packages that the file's first line names. Nothing may overflow."""
    need(shutil.which("pdflatex") and shutil.which("pdftotext"), "LaTeX and poppler")
    packages = path.read_text("utf-8").splitlines()[0].partition("needs ")[2].rstrip(".")
    paper = path.with_name(f"paper-{path.name}")
    paper.write_text(
        rf"\documentclass{{article}}{packages}\begin{{document}}\input{{{path.name}}}\end{{document}}"
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", paper.name]
    done = subprocess.run(command, capture_output=True, cwd=path.parent, text=True, errors="replace")
    assert done.returncode == 0, done.stdout
    assert "Overfull" not in done.stdout, done.stdout
    assert "Float too large" not in done.stdout
    return pages_of(paper.with_suffix(".pdf"))
