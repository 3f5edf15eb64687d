# A graph as data, which runs no code. `brine convert` writes this form, and so can you. Try:
#     brine render graphs/07_by_hand.yaml -o wave.png --set height=4
#     brine convert graphs/07_by_hand.yaml -o wave.svg
brine: 2

params:
  height: 3

nodes:
  big_wave:
    node: stokes_wave
    height: height # a name stands for that param or node
    wavelength: { node: multiply, a: height, b: 11 } # a node may be written in place
    direction: 70
    crest_length: 60
    group_length: 80
  sea:
    node: ocean
    wind_speed: 7
    fetch: 10000
    layers: [big_wave]

outputs:
  surface: sea
  rising: sea.velocity.y

scene:
  camera: { position: [0, 2.5, 22], look_at: [0, 1, 0] }
