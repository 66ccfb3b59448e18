from tests.devices.drift import drift_on_a_pca9685, drift_on_the_firmware


def test_discs_stay_within_one_step_of_their_pegs_through_a_pca9685():
    assert drift_on_a_pca9685(laps=3) < 1


def test_discs_stay_centred_on_the_firmwares_finer_steps():
    assert drift_on_the_firmware(laps=3) < 0.15
