// Enclosure for a sensor breakout and its microcontroller. Lengths are in millimetres.
// The origin is the middle of the base's underside, and the sensor looks along +z.

/* [What to make] */
part = "exploded"; // [exploded, section, base, lid, holder, foot, collisions]
breakout = "adafruit-4698"; // [adafruit-4698, sparkfun-23220]
controller = "pico"; // [pico, qt-py]

/* [Optics] */
diffuser_diameter = 16;
diffuser_thickness = 0.125;
// A tube above the diffuser that narrows the view; 0 for none
hood_length = 0;
// Room for the breakout's connectors, between its face and the lid
standoff = 4;
// The gap under the baffle, closed by a ring of black foam
gasket_thickness = 1.2;

/* [Printing] */
wall = 2;
// Inside the base; raise it to 30 for a Pico with pin headers and jumper wires
depth = 18;
clearance = 0.2;
// For M2 self-tapping screws
pilot_diameter = 1.7;

/* [Hidden] */
$fn = 48;
overlap = 0.01;

// Size, spacing of the four holes, aperture and power LED (both from the board's centre).
BREAKOUTS = [
    ["adafruit-4698", [25.4, 17.78], [20.32, 12.7], [0, 0.26], [-9.14, 3.68]],
    ["sparkfun-23220", [25.4, 25.4], [20.32, 20.32], [0, 0], undef],
];
// Size, with the USB socket on a short side.
CONTROLLERS = [["pico", [51, 21]], ["qt-py", [20.7, 17.78]]];

function row(table, name) =
    let(rows = [for (entry = table) if (entry[0] == name) entry])
    assert(len(rows) == 1, str("unknown board ", name)) rows[0];

breakout_size = row(BREAKOUTS, breakout)[1];
hole_spacing = row(BREAKOUTS, breakout)[2];
aperture = row(BREAKOUTS, breakout)[3];
power_led = row(BREAKOUTS, breakout)[4];
controller_size = row(CONTROLLERS, controller)[1];

board_thickness = 1.6;
sensor_height = 1;
sensor_half_angle = 40;
// Half the aperture, plus its offset within the package, which some boards leave unstated.
aperture_margin = 1.1;
screw_diameter = 2.3;
post_diameter = 4.4;
qwiic_plug_room = 10;
usb_opening = [12.5, 7.5];
controller_lift = 2;

// The window fills the sensor's whole cone, so that no diode sees the baffle in place of the diffuser.
function cone_radius(height) = aperture_margin + (height - sensor_height) * tan(sensor_half_angle);
window_radius = cone_radius(standoff + wall);
throat_radius = max(2.2, cone_radius(gasket_thickness));
baffle_radius = throat_radius + 2;

inside = [
    max(controller_size.x + 2, breakout_size.x + 2 * qwiic_plug_room),
    max(breakout_size.y + 2, controller_size.y + 2 * post_diameter + 3),
];
outside = inside + [2, 2] * wall;
rim_z = wall + depth;
top_z = rim_z + wall;
breakout_z = rim_z - standoff;
controller_x = (controller_size.x - inside.x) / 2 + clearance;
lid_screw_spacing = inside - [1, 1] * (post_diameter - 1);
holder_screw_x = diffuser_diameter / 2 + 9;
holder_thickness = 1.2;

// An accessory-shoe foot: an 18 mm plate that slides under the shoe's lips, and a neck between them.
foot_plate = [18, 18, 1.8];
foot_neck = [11.8, 18, 4];
foot_height = foot_plate.z + foot_neck.z;
foot_screw_spacing = 9;

assert(diffuser_diameter >= 2 * window_radius + 2, "the diffuser must overlap its window by 1 mm");
assert(gasket_thickness >= sensor_height && standoff > gasket_thickness, "the baffle does not fit");
assert(depth >= standoff + board_thickness + controller_lift + 8, "the base is too shallow");
if (hood_length > 0) echo(half_angle_of_view = atan(window_radius / (hood_length + holder_thickness)));

module corners(spacing) for (x = [-1, 1], y = [-1, 1]) translate([x * spacing.x, y * spacing.y] / 2) children();
module both_sides(distance) for (side = [-1, 1]) translate([side * distance, 0]) children();
module slab(size, height) linear_extrude(height) square([size.x, size.y], center = true);
module shell(height) linear_extrude(height) offset(wall) square(inside, center = true);
module bore(diameter, length) translate([0, 0, -overlap]) cylinder(d = diameter, h = length + 2 * overlap);

// On a long side the foot points the sensor forward; under the base it points it up.
module foot_seat(facing) {
    if (facing == "forward") translate([0, -outside.y / 2, top_z / 2]) rotate([-90, 0, 0]) children();
    else children();
}
module foot_screws() rotate(90) both_sides(foot_screw_spacing / 2) children();

module base() {
    difference() {
        shell(rim_z);
        translate([0, 0, wall]) slab(inside, rim_z);
        translate([-inside.x / 2, 0, wall + controller_lift + 2.7])
            cube([4 * wall, usb_opening.x, usb_opening.y], center = true);
        for (facing = ["forward", "up"]) foot_seat(facing) foot_screws() bore(screw_diameter, wall);
    }
    corners(lid_screw_spacing) difference() {
        cylinder(d = post_diameter, h = rim_z);
        translate([0, 0, rim_z - 8]) bore(pilot_diameter, 8);
    }
    // Cradles hold the controller by its corners, since not every board has holes.
    translate([controller_x, 0, wall - overlap]) difference() {
        corners(controller_size - [1, 1]) slab([4, 4], controller_lift + 2);
        translate([0, 0, controller_lift]) slab(controller_size + [2, 2] * clearance, 3);
    }
}

module lid() difference() {
    union() {
        translate([0, 0, rim_z]) shell(wall);
        translate([0, 0, breakout_z]) translate(-aperture) corners(hole_spacing)
            cylinder(d = post_diameter, h = standoff + overlap);
        translate([0, 0, breakout_z + gasket_thickness])
            cylinder(r1 = baffle_radius, r2 = window_radius + 1, h = standoff - gasket_thickness + overlap);
    }
    translate([0, 0, breakout_z + gasket_thickness - overlap])
        cylinder(r1 = throat_radius, r2 = window_radius, h = standoff - gasket_thickness + wall + 2 * overlap);
    translate([0, 0, breakout_z]) translate(-aperture) corners(hole_spacing) bore(pilot_diameter, standoff + 1);
    translate([0, 0, rim_z]) {
        corners(lid_screw_spacing) bore(screw_diameter, wall);
        both_sides(holder_screw_x) bore(pilot_diameter, wall);
    }
}

// Clamps the diffuser on the lid. Without a hood its opening is bevelled, to shade as little as it can.
module holder() translate([0, 0, top_z]) difference() {
    height = diffuser_thickness + holder_thickness;
    union() {
        hull() {
            cylinder(d = diffuser_diameter + 4, h = height);
            both_sides(holder_screw_x) cylinder(d = 6, h = height);
        }
        cylinder(r = window_radius + wall, h = height + hood_length);
    }
    bore(diffuser_diameter + 2 * clearance, diffuser_thickness);
    bore(2 * window_radius, height + hood_length);
    if (hood_length == 0) translate([0, 0, diffuser_thickness + 0.4])
        cylinder(r1 = window_radius, r2 = window_radius + 2, h = holder_thickness - 0.4 + overlap);
    both_sides(holder_screw_x) bore(screw_diameter, height);
}

module foot() translate([0, 0, -foot_height]) difference() {
    union() {
        slab(foot_plate, foot_plate.z);
        slab(foot_neck, foot_height);
    }
    translate([0, 0, 1]) foot_screws() bore(pilot_diameter, foot_height);
}

// Stand-ins for the bought parts, for the pictures and the collision check.
module breakout_board() translate([0, 0, breakout_z]) {
    color("black") cut() slab([3.1, 2], sensor_height);
    translate(-aperture) {
        color("royalblue") cut() translate([0, 0, -board_thickness]) slab(breakout_size, board_thickness);
        color("ivory") cut() both_sides(breakout_size.x / 2 - 2.5) slab([5, 6], 2.9);
        if (power_led) color("lime") cut() translate(power_led) slab([1.6, 0.8], 0.7);
    }
}

module controller_board() translate([controller_x, 0, wall + controller_lift]) {
    color("seagreen") cut() slab(controller_size, 1);
    color("silver") cut() translate([2 - controller_size.x / 2, 0, 1]) slab([6.5, 9], 3.2);
}

module diffuser() translate([0, 0, top_z]) cylinder(d = diffuser_diameter, h = max(diffuser_thickness, 0.3));

module gasket() translate([0, 0, breakout_z]) difference() {
    cylinder(r = baffle_radius + 0.5, h = gasket_thickness);
    bore(2 * throat_radius, gasket_thickness);
}

module cut() render() intersection() {
    children();
    if (part == "section") translate([-100, 0, -100]) cube(200);
}

module assembly(gap) {
    color("slategray") cut() base();
    color("darkorange") cut() translate([0, -gap, 0]) foot_seat("forward") foot();
    translate([0, 0, 1.9 * gap]) controller_board();
    translate([0, 0, 2.4 * gap]) breakout_board();
    color("dimgray") cut() translate([0, 0, 2.9 * gap]) gasket();
    color("lightsteelblue") cut() translate([0, 0, 4.2 * gap]) lid();
    color("white") cut() translate([0, 0, 4.8 * gap]) diffuser();
    color("darkorange") cut() translate([0, 0, 5.6 * gap]) holder();
}

// Single parts lie as they print, with no supports.
if (part == "exploded") assembly(14);
else if (part == "section") assembly(0);
else if (part == "base") base();
else if (part == "lid") rotate([180, 0, 0]) translate([0, 0, -top_z]) lid();
else if (part == "holder") translate([0, 0, -top_z]) holder();
else if (part == "foot") translate([0, 0, foot_height]) foot();
else if (part == "collisions") intersection() {
    union() { base(); lid(); }
    union() {
        translate([0, 0, -overlap]) breakout_board();
        translate([0, 0, overlap]) controller_board();
    }
}
else assert(false, str("unknown part ", part));
