"""pack.py OUTPUT FILE...: makes the zipapp that the build embeds, from files of one folder."""

import io
import pathlib
import sys
import zipapp
import zipfile


def main(output: str, *files: str) -> None:
    paths = [pathlib.Path(file) for file in files]
    names = {path.name for path in paths}
    application = io.BytesIO()
    zipapp.create_archive(paths[0].parent, application, filter=lambda path: str(path) in names)

    # zipapp keeps the files' times, permissions and order on disk. A copy without them has the
    # same bytes in every checkout.
    with zipfile.ZipFile(application) as source, zipfile.ZipFile(output, "w") as copy:
        for name in sorted(source.namelist()):
            copy.writestr(zipfile.ZipInfo(name), source.read(name))


main(*sys.argv[1:])
