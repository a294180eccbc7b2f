//! The methods that a widget which wraps another has nothing to add to.

/// Implements the named `Widget` methods by passing them to the first child, held in `self.$child`.
macro_rules! forward {
    ($child:tt: $($method:ident),+) => {
        $($crate::forward::forward!(@$method $child);)+
    };
    (@children $child:tt) => {
        fn children(&self) -> Vec<Tree> {
            vec![Tree::new(&self.$child)]
        }
    };
    (@diff $child:tt) => {
        fn diff(&self, tree: &mut Tree) {
            tree.diff_children(std::slice::from_ref(&self.$child));
        }
    };
    (@size $child:tt) => {
        fn size(&self) -> iced::Size<iced::Length> {
            self.$child.as_widget().size()
        }
    };
    (@layout $child:tt) => {
        fn layout(
            &mut self,
            tree: &mut Tree,
            renderer: &Renderer,
            limits: &iced::advanced::layout::Limits,
        ) -> iced::advanced::layout::Node {
            self.$child.as_widget_mut().layout(&mut tree.children[0], renderer, limits)
        }
    };
    (@operate $child:tt) => {
        fn operate(
            &mut self,
            tree: &mut Tree,
            layout: Layout<'_>,
            renderer: &Renderer,
            operation: &mut dyn iced::advanced::widget::Operation,
        ) {
            self.$child.as_widget_mut().operate(&mut tree.children[0], layout, renderer, operation);
        }
    };
    (@mouse_interaction $child:tt) => {
        fn mouse_interaction(
            &self,
            tree: &Tree,
            layout: Layout<'_>,
            cursor: mouse::Cursor,
            viewport: &Rectangle,
            renderer: &Renderer,
        ) -> mouse::Interaction {
            self.$child.as_widget().mouse_interaction(&tree.children[0], layout, cursor, viewport, renderer)
        }
    };
    (@draw $child:tt) => {
        fn draw(
            &self,
            tree: &Tree,
            renderer: &mut Renderer,
            theme: &Theme,
            style: &iced::advanced::renderer::Style,
            layout: Layout<'_>,
            cursor: mouse::Cursor,
            viewport: &Rectangle,
        ) {
            self.$child.as_widget().draw(&tree.children[0], renderer, theme, style, layout, cursor, viewport);
        }
    };
    (@overlay $child:tt) => {
        fn overlay<'b>(
            &'b mut self,
            tree: &'b mut Tree,
            layout: Layout<'b>,
            renderer: &Renderer,
            viewport: &Rectangle,
            translation: iced::Vector,
        ) -> Option<iced::advanced::overlay::Element<'b, Message, Theme, Renderer>> {
            self.$child.as_widget_mut().overlay(&mut tree.children[0], layout, renderer, viewport, translation)
        }
    };
}
pub(crate) use forward;
