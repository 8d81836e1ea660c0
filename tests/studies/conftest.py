import numpy as np
import pytest

from whitepoint.spectra.grid import VISIBLE_NM
from whitepoint.spectra.observer import default_sensitivities
from whitepoint.studies.scenes import generated_scenes


@pytest.fixture(scope="session")
def camera():
    return default_sensitivities()


@pytest.fixture(scope="session")
def scenes(camera):
    return generated_scenes(150, camera)


@pytest.fixture
def camera_file(tmp_path, camera):
    """Two cameras in one table; B's red is stronger and its blue weaker."""
    path = tmp_path / "cameras.csv"
    columns = np.column_stack([VISIBLE_NM, camera.T, camera.T * [1.3, 1, 0.8]])
    np.savetxt(path, columns, "%.6g", ",", header="wavelength_nm,A_R,A_G,A_B,B_R,B_G,B_B", comments="")
    return path


@pytest.fixture
def photo_table(tmp_path, scenes):
    """The same 48 scenes by camera A and by camera B."""
    lines = ["image,camera,gt_r,gt_g,gt_b,mean_r,mean_g,mean_b"]
    colours = np.hstack([scenes.white_points, scenes.mean_colours])[:48]
    for name, scale in (("A", [1, 1, 1]), ("B", [1.3, 1, 0.8])):
        for index, row in enumerate(colours * np.tile(scale, 2)):
            lines.append(f"{name}{index},{name}," + ",".join(f"{value:.6f}" for value in row))
    path = tmp_path / "photos.csv"
    path.write_text("\n".join(lines) + "\n")
    return path


@pytest.fixture
def image_folder(tmp_path, scenes):
    """Twelve photos of a red wall with a textured grey patch, and their table."""
    import cv2

    folder, rng = tmp_path / "set", np.random.default_rng(0)
    folder.mkdir()
    lines = ["image,gt_r,gt_g,gt_b"]
    for index, white in enumerate(scenes.white_points[:12]):
        surfaces = rng.uniform(0.7, 1.3, (32, 32, 3)) * [0.6, 0.3, 0.2]
        surfaces[4:18, 4:18] = rng.uniform(0.3, 0.6, (14, 14, 1))
        pixels = (60000 * surfaces * white / white.max()).astype(np.uint16)
        cv2.imwrite(str(folder / f"{index}.png"), pixels[..., ::-1])
        lines.append(f"{index}," + ",".join(map(str, white)))
    (folder / "truth.csv").write_text("\n".join(lines) + "\n")
    return folder
